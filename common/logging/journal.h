#ifndef TRAINMARK_COMMON_LOGGING_JOURNAL_H_
#define TRAINMARK_COMMON_LOGGING_JOURNAL_H_

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/base/files.h"

namespace trainmark {

// What a rank tells people: whole lines for the console, if this rank has it, and for the rank's
// log file, where each starts with the time. Thread-safe.
class Journal {
 public:
  // `console` may be null, and must outlive the journal. If it is a terminal, `terminal` says so.
  explicit Journal(std::ostream* console, bool terminal = false)
      : console_(console), terminal_(terminal && console != nullptr) {}

  // Starts the log file with everything said so far.
  absl::Status OpenFile(const Path& path);

  void Say(std::string_view line);
  // The same, but on a console that is no terminal it ends with the time.
  void SayWithTime(std::string_view line);
  // To the file alone.
  void Record(std::string_view line);

  bool has_terminal() const { return terminal_; }
  // Keeps `text`, which must fit on a line, below all that is said on a terminal. Empty text takes
  // it away.
  void ShowBar(std::string_view text);

  // The first error in writing the file.
  absl::Status status() const;

 private:
  void Print(std::string_view lines) ABSL_EXCLUSIVE_LOCKS_REQUIRED(console_mutex_);

  std::ostream* const console_;
  const bool terminal_;
  // Apart, so that a console that nobody reads does not hold up the file.
  absl::Mutex console_mutex_;
  std::string bar_ ABSL_GUARDED_BY(console_mutex_);
  mutable absl::Mutex file_mutex_;
  std::string backlog_ ABSL_GUARDED_BY(file_mutex_);
  std::optional<File> file_ ABSL_GUARDED_BY(file_mutex_);
  absl::Status status_ ABSL_GUARDED_BY(file_mutex_);
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_JOURNAL_H_
