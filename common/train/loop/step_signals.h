#ifndef TRAINMARK_COMMON_TRAIN_LOOP_STEP_SIGNALS_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_STEP_SIGNALS_H_

#include "common/distributed/collectives/communicator.h"

namespace trainmark {

// Conditions that a single rank may observe, but that all ranks must act on at the same step. They
// are exchanged between the hosts, so the exchange never waits for a device.
struct StepSignals {
  int signal = 0;  // The number of a stop signal, or 0.
  // A rank that received the stop signal.
  int signalled_rank = 0;
  bool save_is_due = false;
  // Whether a checkpoint is being written in the background.
  bool writing = false;
  // Whether deferred metrics are being computed.
  bool computing_metrics = false;
};

// Collective. The exchange runs in the background between these two calls. A condition is set in
// the result if it was set on any rank.
PendingMax StartExchange(const StepSignals& own, Communicator& communicator);
StepSignals FinishExchange(const PendingMax& pending, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_STEP_SIGNALS_H_
