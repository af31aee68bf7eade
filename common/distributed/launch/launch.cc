#include "common/distributed/launch/launch.h"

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
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "common/base/file_lock.h"
#include "common/base/stop_signals.h"

namespace trainmark {
namespace {

using std::chrono_literals::operator""s;

// The ranks that are still running, by process id.
using Children = std::map<pid_t, int>;

void KillAll(const Children& children) {
  for (const auto& [process, rank] : children) kill(process, SIGKILL);
  for (const auto& [process, rank] : children) waitpid(process, nullptr, 0);
}

constexpr char kDeathNotice[] = "died";

sigset_t StopSignalSet() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : kStopSignals) sigaddset(&signals, signal);
  return signals;
}

// Waits briefly for a stop signal and forwards it to the ranks. Returns the signal, or 0 if none
// came. The stop signals must be blocked.
int ForwardStopSignal(const Children& children) {
  const sigset_t signals = StopSignalSet();
  const timespec moment = {.tv_nsec = 10'000'000};
  const int signal = sigtimedwait(&signals, nullptr, &moment);
  if (signal <= 0) return 0;
  for (const auto& [process, rank] : children) kill(process, signal);
  return signal;
}

// Waits for the ranks and returns the job's exit code. If a forwarded stop signal killed a rank,
// returns the negated signal number instead.
absl::StatusOr<int> Supervise(Children& children, const std::atomic<int>& failure,
                              const Path& folder) {
  absl::Status death;
  int exit_code = 0;
  std::set<int> forwarded;
  auto deadline = std::chrono::steady_clock::time_point::max();
  while (!children.empty() && std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    const auto ended = children.extract(waitpid(-1, &status, WNOHANG));
    if (!ended || status != 0) forwarded.insert(ForwardStopSignal(children));
    if (ended && WIFSIGNALED(status)) {
      const int signal = WTERMSIG(status);
      if (forwarded.contains(signal)) return -signal;
      File::Create(folder / kDeathNotice).IgnoreError();
      death.Update(absl::AbortedError(absl::StrFormat("rank %d died of signal %d (%s)",
                                                      ended.mapped(), signal, strsignal(signal))));
    } else if (ended && exit_code == 0) {
      exit_code = WEXITSTATUS(status);
    }
    // A rank that has failed may never exit: NCCL's clean-up waits for the others.
    if (!death.ok() || exit_code != 0 || failure != 0) {
      deadline = std::min(deadline, std::chrono::steady_clock::now() + 5s);
    }
  }
  if (!death.ok()) return death;
  return failure != 0 ? failure.load() : exit_code;
}

absl::StatusOr<int> RunRanks(int count, absl::FunctionRef<int(const Rank&)> main,
                             std::atomic<int>& failure) {
  const sigset_t signals = StopSignalSet();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };

  std::error_code no_folder;
  const Path temporary = std::filesystem::temp_directory_path(no_folder);
  // The ranks' store is a file that LibTorch locks. /dev/shm always supports such locks.
  std::string folder = (SupportsFlock(temporary) ? temporary : "/dev/shm") / "trainmark-XXXXXX";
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
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
      const bool orphaned = getppid() != launcher;
      const int exit_code =
          orphaned ? 1 : main(Rank({rank, count}, count > 1 ? folder : "", failure));
      std::fflush(nullptr);
      _exit(exit_code);
    }
    children[child] = rank;
  }
  return Supervise(children, failure, folder);
}

}  // namespace

bool Rank::AnotherHasDied() const {
  return !rendezvous_folder_.empty() && Exists(rendezvous_folder_ / kDeathNotice);
}

absl::StatusOr<int> Launch(int count, absl::FunctionRef<int(const Rank&)> main, bool always_fork) {
  void* shared = mmap(nullptr, sizeof(std::atomic<int>), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return absl::ResourceExhaustedError("out of memory");
  const absl::Cleanup unmap = [&] { munmap(shared, sizeof(std::atomic<int>)); };
  auto& failure = *new (shared) std::atomic<int>(0);
  if (count == 1 && !always_fork) return main(Rank({}, {}, failure));

  absl::StatusOr<int> result = RunRanks(count, main, failure);
  if (result.value_or(0) >= 0) return result;
  raise(-*result);
  return 128 - *result;
}

}  // namespace trainmark
