// Cuts files of text into chunks that can be tokenised apart, and tokenises one.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CHUNKS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CHUNKS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/text/text_reader.h"
#include "workloads/llama/data/text/codec.h"

namespace trainmark::llama {

struct FileChunk : TextChunk {
  int64_t file = 0;  // Its index in the list of files.
};

// Reads files one after the other. A chunk of JSON lines has whole lines. Plain text is cut where
// that changes no token, so its tokens are those of the whole file.
class ChunkReader {
 public:
  // Both must outlive the reader. `codec` may be an error as long as no file needs it.
  ChunkReader(std::span<const Path> files, const absl::StatusOr<Codec>& codec, int64_t first_file)
      : files_(files), codec_(codec), file_(first_file) {}

  bool done() const { return file_ >= std::ssize(files_); }
  absl::StatusOr<FileChunk> Next();

 private:
  const std::span<const Path> files_;
  const absl::StatusOr<Codec>& codec_;
  int64_t file_;
  std::optional<TextReader> reader_;
};

// A line of JSON is one document, and so is a file of plain text, which may span chunks.
struct TokenizedChunk {
  std::vector<Token> tokens;  // Those of examples may have kNoLoss.
  std::vector<int64_t> ends;  // The number of tokens up to the end of each document that ends here.
  // The places of the first text and of the first example, or empty if there is none.
  std::string first_text;
  std::string first_example;
  Token largest = 0;
  std::string place_of_largest;
};

absl::StatusOr<TokenizedChunk> Tokenize(const Path& file, const TextChunk& chunk,
                                        const absl::StatusOr<Codec>& codec);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CHUNKS_H_
