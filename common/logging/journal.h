#ifndef TRAINMARK_COMMON_LOGGING_JOURNAL_H_
#define TRAINMARK_COMMON_LOGGING_JOURNAL_H_

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/files.h"

namespace trainmark {

// What a rank tells people: lines for the console, if this rank has it, and for the rank's log
// file, where each gets the time.
class Journal {
 public:
  // `console` may be null, and must outlive the journal.
  explicit Journal(std::ostream* console) : console_(console) {}

  // Starts the log file with everything said so far.
  absl::Status OpenFile(const Path& path);

  void Say(std::string_view line);
  // To the file alone.
  void Record(std::string_view line);

  // The first error in writing the file.
  const absl::Status& status() const { return status_; }

 private:
  std::ostream* console_;
  std::string backlog_;
  std::optional<File> file_;
  absl::Status status_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_JOURNAL_H_
