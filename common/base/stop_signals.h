// The signals by which a person or a scheduler asks a run to save and stop.

#ifndef TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_
#define TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_

#include <array>
#include <csignal>

#include "absl/status/status.h"

namespace trainmark {

inline constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGUSR1, SIGHUP};

// It is never sent, and stands for a run that stops itself before a deadline.
inline constexpr int kDeadlineSignal = SIGALRM;

// From now on they are only noted, however often they come. SIGPIPE is ignored, since Ctrl-C also
// ends the program that the output is piped to. Under nohup, SIGHUP stays ignored.
void CatchStopSignals();

// The first that was caught, or 0.
int CaughtStopSignal();

// "SIGTERM".
const char* StopSignalName(int signal);

// Once a signal has been caught, the error that ends a job which has nothing to save yet.
absl::Status CheckNotInterrupted();

inline bool IsInterruption(const absl::Status& status) { return absl::IsCancelled(status); }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_STOP_SIGNALS_H_
