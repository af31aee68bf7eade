#include "common/base/stop_signals.h"

#include <atomic>

#include "absl/strings/str_cat.h"

namespace trainmark {
namespace {

std::atomic<int> caught = 0;

void RecordSignal(int signal) {
  int none = 0;
  caught.compare_exchange_strong(none, signal);
}

}  // namespace

void CatchStopSignals() {
  struct sigaction action = {};
  action.sa_handler = RecordSignal;
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) {
    struct sigaction before = {};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

int CaughtStopSignal() { return caught; }

const char* StopSignalName(int signal) {
  if (signal == kDeadlineSignal) return "--deadline";
  if (signal == SIGHUP) return "SIGHUP";
  return signal == SIGINT ? "SIGINT" : signal == SIGTERM ? "SIGTERM" : "SIGUSR1";
}

absl::Status CheckNotInterrupted() {
  if (caught == 0) return absl::OkStatus();
  return absl::CancelledError(absl::StrCat("interrupted by ", StopSignalName(caught),
                                           " before training began, with nothing new to save"));
}

}  // namespace trainmark
