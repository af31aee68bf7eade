// Reports training speed in tokens a second, and as a share of the device's arithmetic peak.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_

#include <cstdint>

#include "common/formats/json.h"
#include "common/train/run/request.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Returns 0 for a workload whose samples are not sequences of tokens.
double TokensPerSample(const Request& request, const Data& data);

// Prints the token rate and the model FLOP utilisation, as far as the workload's Measurement
// allows, and returns them as fields for summary.json. `samples_per_second` covers all ranks. The
// peak is bench.peak_tflops, or else the measured rate of a large matrix product.
Json ReportUtilisation(const Request& request, const Runtime& runtime, const Data& data,
                       double samples_per_second);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_UTILISATION_H_
