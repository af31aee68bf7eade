// The signals by which a person or a scheduler asks a run to save and stop.

#ifndef TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_
#define TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_

#include <array>
#include <csignal>

#include "absl/status/status.h"

namespace trainmark {

inline constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGUSR1, SIGHUP};

// A pseudo-signal that is never sent. It marks a run that stopped itself before its deadline.
inline constexpr int kDeadlineSignal = SIGALRM;

// Installs a handler that only records the stop signals, however often they arrive. Also ignores
// SIGPIPE, since Ctrl-C also ends any program that the output is piped to. Under nohup, SIGHUP
// stays ignored.
void CatchStopSignals();

// Returns the first stop signal that was caught, or 0.
int CaughtStopSignal();

// Returns a name such as "SIGTERM", or "--deadline" for kDeadlineSignal.
const char* StopSignalName(int signal);

// Returns a Cancelled error if a stop signal has been caught. Call this during slow work before
// training begins, when there is nothing to save yet.
absl::Status CheckNotInterrupted();

inline bool IsInterruption(const absl::Status& status) { return absl::IsCancelled(status); }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_
