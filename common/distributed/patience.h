#ifndef TRAINMARK_COMMON_DISTRIBUTED_PATIENCE_H_
#define TRAINMARK_COMMON_DISTRIBUTED_PATIENCE_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/distributed/communicator.h"

namespace trainmark {

// Collective. Runs `work`, which may take some ranks longer than the timeout, and returns its
// status once all have finished. A dead or frozen rank still ends the job, since the ranks keep in
// touch meanwhile. They do so through `side`, which is from ForAnotherThread and otherwise idle.
absl::Status Patiently(Communicator& side, absl::FunctionRef<absl::Status()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_PATIENCE_H_
