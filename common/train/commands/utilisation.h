// Model FLOP utilisation (MFU), for `bench`.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_

#include "common/formats/json.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Logs the fraction of a device's peak FLOP/s that the model's own operations reach, and returns
// the fields for the summary. The peak is bench.peak_tflops if that is set, or else the measured
// rate of a large matrix product. `samples_per_second` is the total over all ranks.
Json ReportUtilisation(const Runtime& runtime, double flops_per_sample, double samples_per_second);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_
