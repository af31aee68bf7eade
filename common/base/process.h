// Runs other programs and captures their output.
//
//   const Command command = {.words = {"ffmpeg", "-version"}};
//   TM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(command, std::chrono::minutes(1)));
//   if (!result.failure.empty()) return absl::UnavailableError(LastOutputLine(result));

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

// A program and its arguments, which are executed directly, without a shell. A program name without
// a slash is looked up on the PATH.
struct Command {
  // Returns a copy with `more` appended to the arguments.
  Command With(const std::vector<std::string>& more) const;

  std::vector<std::string> words;
  // Variables to set in addition to, or in place of, the inherited ones.
  std::map<std::string, std::string> environment = {};
  // Whether to send the program the stop signal that this process catches (see CatchStopSignals).
  bool forward_stop_signals = false;
  // If set, this is called every few milliseconds with the program's standard output so far.
  // Returning false kills the program.
  std::function<bool(std::string_view output)> watch = {};
};

struct ProcessResult {
  std::string failure;  // Such as "exit code 2", or empty if the program succeeded.
  std::string output = {};
  std::string errors = {};
  double seconds = 0;
  std::optional<ExitCode> exit_code = {};  // Empty if the program was killed.
  // The signal that killed the program, or 0 if it exited or RunProcess itself killed it.
  int signal = 0;
};

// Runs a program with standard input from /dev/null, and waits for it to end. The program is killed
// after `limit`, or when this process dies. If `log_folder` is given, the program's output also
// streams to output.txt and errors.txt in that folder. Thread-safe.
absl::StatusOr<ProcessResult> RunProcess(const Command& command,
                                         std::chrono::duration<double> limit,
                                         const Path& log_folder = {});

// Replaces this process with the program, as exec does. Returns only on failure.
absl::Status ExecProgram(const Command& command);

// Returns the last non-blank line of standard error before any CHECK stack trace. If there is no
// such line, returns the last non-blank line of standard output.
std::string LastOutputLine(const ProcessResult& result);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_PROCESS_H_
