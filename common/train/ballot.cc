#include "common/train/ballot.h"

#include <csignal>

namespace trainmark {

void Cast(const Ballot& own, Communicator& communicator) {
  const int64_t signal = own.signal == 0 ? 0 : int64_t{own.signalled_rank} * NSIG + own.signal;
  communicator.StartMax({signal, own.save_is_due, own.writing, own.scoring});
}

Ballot Count(Communicator& communicator) {
  const std::vector<int64_t> any = communicator.FinishMax();
  return {.signal = static_cast<int>(any[0] % NSIG),
          .signalled_rank = static_cast<int>(any[0] / NSIG),
          .save_is_due = any[1] != 0,
          .writing = any[2] != 0,
          .scoring = any[3] != 0};
}

}  // namespace trainmark
