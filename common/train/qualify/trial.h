// The child process's side of a qualification trial.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_

#include "common/train/qualify/trial_process.h"
#include "common/train/workload.h"

namespace trainmark::qualify {

// The main function of a trial's child process. It builds the model and takes steps on generated
// input in three stages: comparing each call of a fast path with its reference, comparing whole
// steps with all remaining paths on, and replaying the step from a graph. Every outcome is reported
// to the parent.
[[noreturn]] void TrialMain(const WorkloadDefinition& workload, const TrialSpec& spec);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_H_
