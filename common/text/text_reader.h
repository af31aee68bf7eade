// Reads a text file of any size in chunks, whether or not it is gzipped.

#ifndef TRAINMARK_COMMON_TEXT_TEXT_READER_H_
#define TRAINMARK_COMMON_TEXT_TEXT_READER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace trainmark {

struct TextChunk {
  std::string text;
  int64_t first_line = 1;
  bool is_first = true;
  bool is_last = true;
};

// Removes a byte-order mark, and converts all line ends to "\n". Checking for UTF-8 is left to
// whoever parses a chunk, which may be another thread.
//
//   TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(path));
//   while (!reader.done()) {
//     TM_ASSIGN_OR_RETURN(const TextChunk chunk, reader.Next(WholeLines));
//   }
class TextReader {
 public:
  static constexpr size_t kMaxChunkBytes = 16 << 20;

  static absl::StatusOr<TextReader> Open(const Path& path);

  // Returns about 256 KiB of text, or the rest of the file. `usable` returns how many bytes at the
  // start of its argument can stand alone, or 0 to have more read. It is bad input if none can
  // within kMaxChunkBytes, or if the file is damaged or has another format.
  absl::StatusOr<TextChunk> Next(absl::FunctionRef<size_t(std::string_view)> usable);

  bool done() const { return done_; }
  const Path& path() const { return path_; }

 private:
  // Appends up to `bytes` to `pending_`, and returns whether the file has more.
  absl::StatusOr<bool> Read(size_t bytes);

  Path path_;
  std::shared_ptr<gzFile_s> file_;
  std::string pending_;
  int64_t line_ = 1;
  bool has_read_ = false;
  bool ends_in_return_ = false;  // Whether the last byte read was a carriage return.
  bool done_ = false;
};

// For TextReader::Next.
inline size_t WholeLines(std::string_view text) { return text.rfind('\n') + 1; }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TEXT_TEXT_READER_H_
