// Creates one rank's batches: the samplers and loaders of both splits, and generated input.

#ifndef TRAINMARK_COMMON_TRAIN_LOOP_BATCHES_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_BATCHES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/data/loader.h"
#include "common/samplers/distributed_sampler.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

DistributedSampler TrainingOrder(const Runtime& runtime, const Dataset& dataset);
DistributedSampler ValidationOrder(const Runtime& runtime, int64_t samples);

// Starts reading the training batches of steps [first_step, end_step).
Loader LoadTraining(const Runtime& runtime, const Dataset& dataset, int64_t first_step,
                    int64_t end_step);

// Starts reading this rank's share of the samples, each once.
Loader LoadValidation(const Runtime& runtime, const Dataset& dataset);

// Calls Loader::Next. If the call takes too long, the watchdog reports a wait for input.
absl::StatusOr<Batch> NextBatch(const Runtime& runtime, Loader& loader);

// Returns `size` generated samples on the device, all from one of the Dataset::Groups. Successive
// values of `number` give different samples, and cycle through the groups.
Batch GenerateBatch(const Workload& workload, torch::Device device, int64_t size,
                    int64_t number = 0);

// Returns a generated batch for each shape that the workload's batches can have. On a CPU that does
// not emulate a GPU, it returns only one batch.
std::vector<Batch> GenerateEachShape(const Workload& workload, torch::Device device, int64_t size);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_BATCHES_H_
