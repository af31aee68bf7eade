// One rank's human-readable log.
//
//   Journal journal(rank == 0 ? &std::cout : nullptr);
//   TM_RETURN_IF_ERROR(journal.OpenFile(log_path));
//   journal.Say("training starts");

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

// Writes whole lines to the console, if this rank has one, and to the rank's log file. Each line in
// the file starts with the time. Thread-safe.
class Journal {
 public:
  // `console` may be null, and must outlive the journal. `terminal` says whether the console is a
  // terminal, on which a progress bar can be drawn.
  explicit Journal(std::ostream* console, bool terminal = false)
      : console_(console), terminal_(terminal && console != nullptr) {}

  // Opens the log file for appending, and writes all the lines that have been logged so far.
  absl::Status OpenFile(const Path& path);

  // Writes a line to both the console and the file.
  void Say(std::string_view line);
  // Like Say, but appends the time to the console's line if the console is not a terminal.
  void SayWithTime(std::string_view line);
  // Writes `line` to the file, and `shown` to the console in its place.
  void SayAs(std::string_view line, std::string_view shown);
  // Writes a line to the file only.
  void Record(std::string_view line);

  bool has_terminal() const { return terminal_; }
  // On a terminal, keeps `text` displayed as a progress bar below the logged lines. `text` must fit
  // on one line. An empty `text` removes the bar.
  void ShowBar(std::string_view text);

  // Returns the first error from writing the file.
  absl::Status status() const;

 private:
  void Print(std::string_view lines) ABSL_EXCLUSIVE_LOCKS_REQUIRED(console_mutex_);

  std::ostream* const console_;
  const bool terminal_;
  // The console and the file have separate mutexes, so that a blocked console does not delay the
  // file.
  absl::Mutex console_mutex_;
  std::string bar_ ABSL_GUARDED_BY(console_mutex_);
  mutable absl::Mutex file_mutex_;
  std::string backlog_ ABSL_GUARDED_BY(file_mutex_);
  std::optional<File> file_ ABSL_GUARDED_BY(file_mutex_);
  absl::Status status_ ABSL_GUARDED_BY(file_mutex_);
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_JOURNAL_H_
