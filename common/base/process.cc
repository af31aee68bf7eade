#include "common/base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"

namespace trainmark {
namespace {

using std::string_view_literals::operator""sv;
using Clock = std::chrono::steady_clock;

// A command converted to the arrays that exec takes, so that the vforked child need not allocate.
class Executable {
 public:
  explicit Executable(const Command& command) : words_(command.words) {
    for (const auto& [name, value] : command.environment) {
      variables_.push_back(absl::StrCat(name, "=", value));
    }
    for (char** variable = environ; *variable != nullptr; ++variable) {
      const std::string name(*variable, std::strcspn(*variable, "="));
      if (!command.environment.contains(name)) variables_.emplace_back(*variable);
    }
    word_pointers_ = Pointers(words_);
    variable_pointers_ = Pointers(variables_);
  }

  std::string_view name() const { return words_[0]; }

  void Execute() const {
    execvpe(word_pointers_[0], word_pointers_.data(), variable_pointers_.data());
  }

 private:
  static std::vector<char*> Pointers(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
    return pointers;
  }

  std::vector<std::string> words_;
  std::vector<std::string> variables_;
  std::vector<char*> word_pointers_;
  std::vector<char*> variable_pointers_;
};

// Output goes to a file because a grandchild could hold a pipe open, and reading to the end of the
// pipe would then block.
int OpenLog(const Path& folder, const char* name) {
  const int file = folder.empty()
                       ? memfd_create(name, MFD_CLOEXEC)
                       : open((folder / name).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  // All ranks of the child write to this file, and would overwrite each other without O_APPEND.
  if (file >= 0) fcntl(file, F_SETFL, O_APPEND);
  return file;
}

// Uses vfork because fork would make the caller take a page fault on every page that it writes
// next, and posix_spawn cannot arrange for the child to die with the caller.
pid_t Spawn(const Executable& executable, int output, int errors) {
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  executable.Execute();
  const std::string_view cause = std::strerror(errno);
  for (const std::string_view part :
       {"cannot start "sv, executable.name(), ": "sv, cause, "\n"sv}) {
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  }
  _exit(127);  // As a shell would.
}

void ReadMore(int file, std::string& text) {
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = pread(file, buffer.data(), buffer.size(), text.size())) > 0;) {
    text.append(buffer.data(), size);
  }
}

ProcessResult Wait(pid_t child, const Command& command, std::chrono::duration<double> limit,
                   int output) {
  bool should_forward = command.forward_stop_signals;
  std::string printed;
  const auto start = Clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (CaughtStopSignal() != 0 && std::exchange(should_forward, false))
      kill(child, CaughtStopSignal());
    if (command.watch) ReadMore(output, printed);
    const std::chrono::duration<double> age = Clock::now() - start;
    if (age > limit || (command.watch && !command.watch(printed))) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return {.failure = absl::StrFormat("stopped after %.0f s", std::min(age, limit).count())};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (WIFSIGNALED(status)) {
    return {.failure = absl::StrFormat("died of signal %d (%s)", WTERMSIG(status),
                                       strsignal(WTERMSIG(status))),
            .signal = WTERMSIG(status)};
  }
  const int code = WEXITSTATUS(status);
  return {.failure = code == 0 ? "" : absl::StrCat("exit code ", code),
          .exit_code = static_cast<ExitCode>(code)};
}

}  // namespace

Command Command::With(const std::vector<std::string>& more) const {
  Command longer = *this;
  longer.words.insert(longer.words.end(), more.begin(), more.end());
  return longer;
}

absl::StatusOr<ProcessResult> RunProcess(const Command& command,
                                         std::chrono::duration<double> limit,
                                         const Path& log_folder) {
  const int output = OpenLog(log_folder, "output.txt");
  const int errors = OpenLog(log_folder, "errors.txt");
  const absl::Cleanup close_both = [&] {
    close(output);
    close(errors);
  };
  const Executable executable(command);
  const auto start = Clock::now();
  const pid_t child = output < 0 || errors < 0 ? -1 : Spawn(executable, output, errors);
  if (child < 0) return absl::ErrnoToStatus(errno, "cannot start " + command.words[0]);

  ProcessResult result = Wait(child, command, limit, output);
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  TM_ASSIGN_OR_RETURN(result.output, ReadFile(absl::StrCat("/proc/self/fd/", output)));
  TM_ASSIGN_OR_RETURN(result.errors, ReadFile(absl::StrCat("/proc/self/fd/", errors)));
  return result;
}

absl::Status ExecProgram(const Command& command) {
  Executable(command).Execute();
  return absl::ErrnoToStatus(errno, "cannot start " + command.words[0]);
}

std::string LastOutputLine(const ProcessResult& result) {
  std::string_view text = result.errors;
  text = absl::StripAsciiWhitespace(text.substr(0, text.find("*** Check failure stack trace")));
  if (text.empty()) text = absl::StripAsciiWhitespace(result.output);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace trainmark
