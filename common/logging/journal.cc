#include "common/logging/journal.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/status_macros.h"

namespace trainmark {

absl::Status Journal::OpenFile(const Path& path) {
  TM_ASSIGN_OR_RETURN(file_, File::OpenForAppending(path));
  return file_->Append(std::exchange(backlog_, {}));
}

void Journal::Say(std::string_view line) {
  if (console_ != nullptr) *console_ << line << '\n' << std::flush;
  Record(line);
}

void Journal::Record(std::string_view line) {
  const std::string time =
      absl::FormatTime("%Y-%m-%d %H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  absl::StrAppend(&backlog_, time, " ", line, "\n");
  if (file_) status_.Update(file_->Append(std::exchange(backlog_, {})));
}

}  // namespace trainmark
