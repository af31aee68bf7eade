// Reads Criteo rows from a text file, plain or gzipped.
//
//   TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(path));
//   TM_ASSIGN_OR_RETURN(const std::span<Row> rows, reader.Read());  // Repeat until it is empty.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_TEXT_READER_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_TEXT_READER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/dlrm/data/row.h"
#include "zlib.h"

namespace trainmark::dlrm {

// Reads one block at a time, and parses each block on all threads. Errors name the file and line.
class TextReader {
 public:
  // How much of the text has been read, after decompression.
  struct Place {
    int64_t bytes = 0;
    int64_t lines = 0;
  };

  // Reads up to the first row, to detect the dialect. A file without rows is bad input.
  static absl::StatusOr<TextReader> Open(const Path& path);

  // Moves to a position that place() returned earlier.
  absl::Status Seek(Place place);
  // Returns the next rows, or an empty span at the end of the file. The rows stay valid until the
  // next call, and the caller may modify them.
  absl::StatusOr<std::span<Row>> Read();
  // Returns the 1-based line number of a row that the last Read returned.
  int64_t LineOf(size_t row) const { return lines_[row].number; }

  bool labelled() const { return dialect_.labelled; }
  Place place() const { return place_; }
  // The bytes that have been read from the file, before decompression.
  int64_t stored_bytes_read() const;

 private:
  struct Line {
    std::string_view text;
    int64_t number;
    int64_t first_byte;
  };

  TextReader(Path path, gzFile file);
  // Fills lines_ with the next non-blank lines. It leaves lines_ empty only at the end of the file.
  absl::Status ReadLines();
  absl::Status AtLine(int64_t number, const absl::Status& status) const;

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  Dialect dialect_;
  Place place_;
  std::vector<char> buffer_;
  std::string_view unread_;  // The incomplete last line in buffer_.
  std::vector<Line> lines_;
  std::vector<Row> rows_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_TEXT_READER_H_
