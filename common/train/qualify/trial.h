#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_

#include "common/train/qualify/trial_process.h"
#include "common/train/workload.h"

namespace trainmark::qualify {

// All that a child process does. It builds the model and takes steps on generated input: first with
// every call of a fast path compared with its reference, then with all that are left at once, and
// last in a graph. Whatever happens is reported to the parent.
[[noreturn]] void CarryOutTrial(const WorkloadDefinition& workload, const TrialOrders& orders);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_
