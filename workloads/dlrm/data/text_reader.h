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

// Reads a file of Criteo rows, plain or gzipped, a block at a time, and parses each on all threads.
// An error names the file and the line.
class TextReader {
 public:
  // How much of the text has been read.
  struct Place {
    int64_t bytes = 0;
    int64_t lines = 0;
  };

  // Reads as far as the first row, to learn the dialect. A file without any is bad input.
  static absl::StatusOr<TextReader> Open(const Path& path);

  // Goes on from what place() once was.
  absl::Status Seek(Place place);
  // The next rows, which are the caller's to change until the next call. None at the end.
  absl::StatusOr<std::span<Row>> Read();
  // From 1, for a row of the last Read.
  int64_t LineOf(size_t row) const { return lines_[row].number; }

  bool labelled() const { return dialect_.labelled; }
  Place place() const { return place_; }
  // Of the file as it is stored.
  int64_t stored_bytes_read() const;

 private:
  struct Line {
    std::string_view text;
    int64_t number;
    int64_t first_byte;
  };

  TextReader(Path path, gzFile file);
  // Fills lines_ with the next that are not blank. It stays empty only at the end.
  absl::Status ReadLines();
  absl::Status AtLine(int64_t number, const absl::Status& status) const;

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  Dialect dialect_;
  Place place_;
  std::vector<char> buffer_;
  std::string_view unread_;  // The start of a line, within the buffer.
  std::vector<Line> lines_;
  std::vector<Row> rows_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_TEXT_READER_H_
