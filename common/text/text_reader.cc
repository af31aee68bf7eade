#include "common/text/text_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/foreign.h"
#include "zlib.h"

namespace trainmark {

absl::StatusOr<TextReader> TextReader::Open(const Path& path) {
  if (std::error_code unreadable; Exists(path) && !is_regular_file(path, unreadable)) {
    return BadInput("%s is not a regular file", path.string());
  }
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) return BadInput("cannot read %s: %s", path.string(), std::strerror(errno));
  TextReader reader;
  reader.path_ = path;
  reader.file_.reset(file, gzclose);
  return reader;
}

absl::StatusOr<bool> TextReader::Read(size_t bytes) {
  std::string block(bytes, '\0');
  block.resize(std::max(gzread(file_.get(), block.data(), bytes), 0));
  int error = Z_OK;
  if (const char* message = gzerror(file_.get(), &error); error != Z_OK) {
    return BadInput("%s; the file is damaged or cut off", message);
  }
  std::string_view text = block;
  if (!std::exchange(has_read_, true)) {
    TM_RETURN_IF_ERROR(At(path_.string(), RefuseForeignText(text)));
    absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  }
  if (absl::StrContains(text, '\0')) {
    return BadInput("%s is not UTF-8 text; save it with that encoding", path_.string());
  }
  if (std::exchange(ends_in_return_, text.ends_with('\r'))) absl::ConsumePrefix(&text, "\n");
  pending_ += absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  return block.size() == bytes;
}

absl::StatusOr<TextChunk> TextReader::Next(absl::FunctionRef<size_t(std::string_view)> usable) {
  constexpr size_t kBlockBytes = 256 << 10;
  const bool is_first = !has_read_;
  size_t size = 0;
  while (size == 0 && !done_) {
    if (pending_.size() >= kMaxChunkBytes) {
      return BadInput("%s, line %d: it goes on for more than 16 MiB without a break; split it",
                      path_.string(), line_);
    }
    // Doubling keeps the time linear, although `usable` looks at all of the text each time.
    const size_t wanted = std::max(kBlockBytes, pending_.size());
    TM_ASSIGN_OR_RETURN(const bool has_more,
                        Read(std::min(wanted, kMaxChunkBytes - pending_.size())));
    done_ = !has_more;
    size = done_ ? pending_.size() : usable(pending_);
  }
  TextChunk chunk = {pending_.substr(0, size), line_, is_first, done_};
  pending_.erase(0, size);
  line_ += std::ranges::count(chunk.text, '\n');
  return chunk;
}

}  // namespace trainmark
