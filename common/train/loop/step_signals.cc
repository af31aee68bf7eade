#include "common/train/loop/step_signals.h"

#include <csignal>

namespace trainmark {

PendingMax StartExchange(const StepSignals& own, Communicator& communicator) {
  const int64_t signal = own.signal == 0 ? 0 : int64_t{own.signalled_rank} * NSIG + own.signal;
  return communicator.StartMax({signal, own.save_is_due, own.writing, own.computing_metrics});
}

StepSignals FinishExchange(const PendingMax& pending, Communicator& communicator) {
  const std::vector<int64_t> any = communicator.Wait(pending);
  return {.signal = static_cast<int>(any[0] % NSIG),
          .signalled_rank = static_cast<int>(any[0] / NSIG),
          .save_is_due = any[1] != 0,
          .writing = any[2] != 0,
          .computing_metrics = any[3] != 0};
}

}  // namespace trainmark
