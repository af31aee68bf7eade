#ifndef TRAINMARK_COMMON_TRAIN_BALLOT_H_
#define TRAINMARK_COMMON_TRAIN_BALLOT_H_

#include "common/distributed/communicator.h"

namespace trainmark {

// What one rank may know and all must act on at the same step. It travels between the hosts, so
// that counting never waits for a device.
struct Ballot {
  int signal = 0;  // A stop signal, and a rank that got it.
  int signalled_rank = 0;
  bool save_is_due = false;
  bool writing = false;
  bool scoring = false;
};

// Collective. The count goes on in the background, and yields what holds on any rank.
void Cast(const Ballot& own, Communicator& communicator);
Ballot Count(Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_BALLOT_H_
