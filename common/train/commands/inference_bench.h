// The measurements of `bench --inference`.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_INFERENCE_BENCH_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_INFERENCE_BENCH_H_

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/formats/json.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Collective. Times `batches` forward passes for each size in bench.inference_batches. A latency
// runs from a batch on the host until the device has finished. Logs the results, and returns them
// for the summary.
absl::StatusOr<Json> TimeInference(const Runtime& runtime, Workload& workload, const Dataset& data,
                                   int64_t batches);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_INFERENCE_BENCH_H_
