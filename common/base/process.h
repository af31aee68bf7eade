#ifndef TRAINMARK_COMMON_BASE_PROCESS_H_
#define TRAINMARK_COMMON_BASE_PROCESS_H_

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/base/files.h"

namespace trainmark {

// No shell reads it. A program without a slash in its name is looked for on the PATH.
struct Command {
  // The same with more words at its end.
  Command With(const std::vector<std::string>& more) const;

  std::vector<std::string> words;
  std::map<std::string, std::string> environment = {};  // Over this process's own.
  // Whether the program gets a signal that this process has caught with CatchStopSignals.
  bool hears_stop_signals = false;
  // If set, it is called every few milliseconds with what the program has printed on standard
  // output so far. The program is killed if it returns false.
  std::function<bool(std::string_view output)> watch = {};
};

struct Ending {
  std::string failure;  // Such as "exit code 2", or empty if the program succeeded.
  std::string output = {};
  std::string errors = {};
  double seconds = 0;
  std::optional<ExitCode> exit_code = {};  // None if it was killed.
  int signal = 0;                          // The one that killed it, unless RunProcess did.
};

// Runs a program with no input, and kills it after `limit` or when this process dies. With a
// `log_folder`, what it prints also lands in output.txt and errors.txt there as it goes. Several
// threads may call this at once.
absl::StatusOr<Ending> RunProcess(const Command& command, std::chrono::duration<double> limit,
                                  const Path& log_folder = {});

// Turns this process into the program. Returns only if that fails.
absl::Status Become(const Command& command);

// The last line of the errors, or else of the output, that is not blank or part of a stack trace.
std::string LastWords(const Ending& ending);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_PROCESS_H_
