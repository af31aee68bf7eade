#include "workloads/dlrm/data/text_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/foreign.h"
#include "zlib.h"

namespace trainmark::dlrm {
namespace {

constexpr size_t kBlockBytes = 4 << 20;

}  // namespace

TextReader::TextReader(Path path, gzFile file)
    : path_(std::move(path)), file_(file, gzclose), buffer_(kBlockBytes) {
  gzbuffer(file, 1 << 17);
}

absl::StatusOr<TextReader> TextReader::Open(const Path& path) {
  if (Exists(path) && !is_regular_file(path))
    return BadInput("%s is not a regular file", path.string());
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) return BadInput("cannot read %s: %s", path.string(), std::strerror(errno));
  TextReader reader(path, file);
  std::string signature(512, '\0');
  signature.resize(std::max(gzread(file, signature.data(), signature.size()), 0));
  TM_RETURN_IF_ERROR(At(path.string(), RefuseForeignTable(signature)));
  gzrewind(file);
  TM_RETURN_IF_ERROR(reader.ReadLines());
  if (reader.lines_.empty()) return BadInput("%s has no rows", path.string());
  const Line first = reader.lines_[0];
  const absl::StatusOr<Dialect> dialect = DetectDialect(first.text);
  TM_RETURN_IF_ERROR(reader.AtLine(first.number, dialect.status()));
  reader.dialect_ = *dialect;
  if (dialect->has_header && reader.lines_.size() == 1) {
    return BadInput("%s has a header and no rows", path.string());
  }
  const Line start = reader.lines_[dialect->has_header];
  TM_RETURN_IF_ERROR(reader.Seek({start.first_byte, start.number - 1}));
  return reader;
}

absl::Status TextReader::Seek(Place place) {
  place_ = place;
  unread_ = {};
  if (gzseek(file_.get(), place.bytes, SEEK_SET) == place.bytes) return absl::OkStatus();
  return BadInput("cannot seek in %s; it must be a regular file", path_.string());
}

absl::Status TextReader::ReadLines() {
  lines_.clear();
  for (bool at_end = false; lines_.empty() && !at_end;) {
    const size_t kept = unread_.size();
    std::ranges::copy(unread_, buffer_.begin());
    const int count = gzread(file_.get(), buffer_.data() + kept, buffer_.size() - kept);
    int code = Z_OK;
    // zlib's message starts with the path.
    if (const char* message = gzerror(file_.get(), &code); code != Z_OK) {
      return BadInput("cannot read %s%s", message,
                      code == Z_ERRNO ? "" : "; it is damaged or cut short");
    }
    unread_ = {buffer_.data(), kept + count};
    at_end = unread_.size() < buffer_.size();
    while (!unread_.empty()) {
      const size_t end = unread_.find('\n');
      // A line that fills the whole buffer cannot be a row. It is passed on, so that the parser
      // reports what is wrong with it.
      if (end == unread_.npos && !at_end && unread_.size() < buffer_.size()) break;
      std::string_view text = unread_.substr(0, end);
      const size_t size = std::min(text.size() + 1, unread_.size());
      unread_.remove_prefix(size);
      const int mark = absl::ConsumePrefix(&text, "\xEF\xBB\xBF") ? 3 : 0;
      ++place_.lines;
      if (!IsBlank(text)) lines_.push_back({text, place_.lines, place_.bytes + mark});
      place_.bytes += size;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::span<Row>> TextReader::Read() {
  TM_RETURN_IF_ERROR(ReadLines());
  rows_.resize(lines_.size());
  constexpr int64_t kChunk = 512;
  std::vector<absl::Status> errors(DivideRoundingUp(lines_.size(), kChunk));
  ParallelForChunks(lines_.size(), kChunk, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (const absl::Status status = ParseRow(lines_[i].text, dialect_, rows_[i]); !status.ok()) {
        errors[begin / kChunk] = AtLine(lines_[i].number, status);
        return;
      }
    }
  });
  for (const absl::Status& error : errors) TM_RETURN_IF_ERROR(error);
  return std::span(rows_);
}

int64_t TextReader::stored_bytes_read() const { return gzoffset(file_.get()); }

absl::Status TextReader::AtLine(int64_t number, const absl::Status& status) const {
  return At(absl::StrCat(path_.string(), ", line ", number), status);
}

}  // namespace trainmark::dlrm
