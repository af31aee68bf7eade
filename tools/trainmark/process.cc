#include "tools/trainmark/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"

namespace trainmark::cli {
namespace {

using Clock = std::chrono::steady_clock;

// A command in the form that exec takes, so that a child has nothing left to allocate.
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

// Unlike a pipe, a file cannot be held open by a grandchild while we wait for its end.
int OpenLog(const Path& folder, const char* name) {
  const int file = folder.empty()
                       ? memfd_create(name, MFD_CLOEXEC)
                       : open((folder / name).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  // Ranks share it, and would otherwise write over each other.
  if (file >= 0) fcntl(file, F_SETFL, O_APPEND);
  return file;
}

std::string Wait(pid_t child, std::chrono::duration<double> limit) {
  const auto start = Clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (Clock::now() - start > limit) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return absl::StrFormat("stopped after %.0f s", limit.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (WIFSIGNALED(status)) {
    return absl::StrFormat("died of signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : absl::StrCat("exit code ", WEXITSTATUS(status));
}

}  // namespace

Command Command::With(const std::vector<std::string>& more) const {
  Command longer = *this;
  longer.words.insert(longer.words.end(), more.begin(), more.end());
  return longer;
}

absl::StatusOr<Ending> RunProcess(const Command& command, std::chrono::duration<double> limit,
                                  const Path& log_folder) {
  const int output = OpenLog(log_folder, "output.txt");
  const int errors = OpenLog(log_folder, "errors.txt");
  const absl::Cleanup close_both = [&] {
    close(output);
    close(errors);
  };
  const Executable executable(command);
  const auto start = Clock::now();
  const pid_t child = output < 0 || errors < 0 ? -1 : fork();
  if (child < 0) return absl::ErrnoToStatus(errno, "cannot start " + command.words[0]);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    executable.Execute();
    dprintf(STDERR_FILENO, "cannot start %s: %m\n", command.words[0].c_str());
    _exit(127);  // As a shell would.
  }
  Ending ending = {.failure = Wait(child, limit)};
  ending.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  TM_ASSIGN_OR_RETURN(ending.output, ReadFile(absl::StrCat("/proc/self/fd/", output)));
  TM_ASSIGN_OR_RETURN(ending.errors, ReadFile(absl::StrCat("/proc/self/fd/", errors)));
  return ending;
}

absl::Status Become(const Command& command) {
  Executable(command).Execute();
  return absl::ErrnoToStatus(errno, "cannot start " + command.words[0]);
}

std::string LastWords(const Ending& ending) {
  std::string_view text = ending.errors;
  text = absl::StripAsciiWhitespace(text.substr(0, text.find("*** Check failure stack trace")));
  if (text.empty()) text = absl::StripAsciiWhitespace(ending.output);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace trainmark::cli
