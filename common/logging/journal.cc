#include "common/logging/journal.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/status_macros.h"
#include "common/logging/terminal.h"

namespace trainmark {
namespace {

std::string Now(std::string_view format) {
  return absl::FormatTime(format, absl::Now(), absl::UTCTimeZone());
}

}  // namespace

absl::Status Journal::OpenFile(const Path& path) {
  const absl::MutexLock lock(file_mutex_);
  TM_ASSIGN_OR_RETURN(file_, File::OpenForAppending(path));
  return file_->Append(std::exchange(backlog_, {}));
}

void Journal::Say(std::string_view line) { SayAs(line, line); }

void Journal::SayWithTime(std::string_view line) {
  SayAs(line, absl::StrCat(line, terminal_ ? "" : Now("  [%Y-%m-%d %H:%M:%SZ]")));
}

void Journal::SayAs(std::string_view line, std::string_view shown) {
  Record(line);
  const absl::MutexLock lock(console_mutex_);
  Print(absl::StrCat(shown, "\n"));
}

void Journal::Record(std::string_view line) {
  const absl::MutexLock lock(file_mutex_);
  absl::StrAppend(&backlog_, Now("%Y-%m-%d %H:%M:%E3SZ "), line, "\n");
  if (file_) status_.Update(file_->Append(std::exchange(backlog_, {})));
}

void Journal::ShowBar(std::string_view text) {
  if (!terminal_) return;
  const absl::MutexLock lock(console_mutex_);
  bar_ = text;
  Print("");
}

absl::Status Journal::status() const {
  const absl::MutexLock lock(file_mutex_);
  return status_;
}

void Journal::Print(std::string_view lines) {
  if (console_ == nullptr) return;
  *console_ << absl::StrCat(terminal_ ? kClearLine : "", lines, bar_) << std::flush;
}

}  // namespace trainmark
