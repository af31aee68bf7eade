#include "common/distributed/launch.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"

namespace trainmark {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

// The ranks that are still running, by process id.
using Children = std::map<pid_t, int>;

void KillAll(const Children& children) {
  for (const auto& [process, rank] : children) kill(process, SIGKILL);
  for (const auto& [process, rank] : children) waitpid(process, nullptr, 0);
}

absl::StatusOr<int> Supervise(Children& children, const std::atomic<int>& failure) {
  absl::StatusOr<int> result = 0;
  auto deadline = std::chrono::steady_clock::time_point::max();
  while (!children.empty() && std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended <= 0) std::this_thread::sleep_for(10ms);
    const bool failed = ended > 0 && status != 0 && children.contains(ended);
    // A rank that has failed may never exit: NCCL's clean-up waits for the others.
    if (failed || failure != 0)
      deadline = std::min(deadline, std::chrono::steady_clock::now() + 5s);
    if (result.ok() && failed && WIFSIGNALED(status)) {
      result = absl::AbortedError(absl::StrFormat("rank %d died of signal %d (%s)", children[ended],
                                                  WTERMSIG(status), strsignal(WTERMSIG(status))));
    } else if (result.ok() && (failed || failure != 0)) {
      result = failure != 0 ? failure.load() : WEXITSTATUS(status);
    }
    children.erase(ended);
  }
  return result;
}

}  // namespace

absl::StatusOr<int> Launch(int count, absl::FunctionRef<int(const Rank&)> main) {
  void* shared = mmap(nullptr, sizeof(std::atomic<int>), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return absl::ResourceExhaustedError("out of memory");
  const absl::Cleanup unmap = [&] { munmap(shared, sizeof(std::atomic<int>)); };
  auto& failure = *new (shared) std::atomic<int>(0);
  if (count == 1) return main(Rank({}, {}, failure));

  std::error_code no_folder;
  std::string folder = std::filesystem::temp_directory_path(no_folder) / "trainmark-XXXXXX";
  if (no_folder || mkdtemp(folder.data()) == nullptr) {
    return absl::UnavailableError("cannot create a folder for the ranks to meet in; check TMPDIR");
  }
  Children children;
  const absl::Cleanup clean_up = [&] {
    KillAll(children);
    RemoveRecursively(folder).IgnoreError();
  };
  const pid_t launcher = getpid();
  std::fflush(nullptr);
  for (int rank = 0; rank < count; ++rank) {
    const pid_t child = fork();
    if (child < 0) {
      return absl::UnavailableError(
          absl::StrFormat("cannot start rank %d: %s", rank, std::strerror(errno)));
    }
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const bool orphaned = getppid() != launcher;
      const int exit_code = orphaned ? 1 : main(Rank({rank, count}, folder, failure));
      std::fflush(nullptr);
      _exit(exit_code);
    }
    children[child] = rank;
  }
  return Supervise(children, failure);
}

}  // namespace trainmark
