#ifndef TRAINMARK_COMMON_TRAIN_INFERENCE_BENCH_H_
#define TRAINMARK_COMMON_TRAIN_INFERENCE_BENCH_H_

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/formats/json.h"
#include "common/train/job.h"

namespace trainmark {

// Collective. `bench --inference`: times the model on batches of each size that the configuration
// names, from a batch on the host to the device's being done. Says the results, and returns them.
absl::StatusOr<Json> TimeInference(Job& job, const Dataset& data);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_INFERENCE_BENCH_H_
