// Runs long work, such as checking a data set, without tripping the timeout of collectives.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_KEEP_ALIVE_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_KEEP_ALIVE_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/distributed/collectives/communicator.h"

namespace trainmark {

// Collective. Runs `work`, which may take longer than the timeout on some ranks, and returns its
// status once all ranks have finished. Meanwhile the ranks exchange heartbeats, so a dead or frozen
// rank still ends the job. The heartbeats use `side`, which must come from
// Communicator::ForAnotherThread and be otherwise idle.
absl::Status RunWithKeepAlive(Communicator& side, absl::FunctionRef<absl::Status()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_KEEP_ALIVE_H_
