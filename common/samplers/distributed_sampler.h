#ifndef TRAINMARK_COMMON_SAMPLERS_DISTRIBUTED_SAMPLER_H_
#define TRAINMARK_COMMON_SAMPLERS_DISTRIBUTED_SAMPLER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/samplers/sampler.h"
#include "common/samplers/shard.h"

namespace trainmark {

// One rank's samples for one step.
struct BatchIds {
  int64_t epoch = 0;  // From 0.
  std::vector<int64_t> samples;
};

// What becomes of the last batch of an epoch when the samples do not fill it.
enum class LastBatch {
  // It is filled from the start of the epoch, so that every step has one shape. For training.
  kFill,
  // It stays short, and may be empty on some ranks, so that no sample counts twice. For evaluation.
  kShort,
};

// Cuts a sampler's order into global batches and gives each rank an equal, consecutive part of
// each. Which samples a step sees does not depend on the number of ranks.
class DistributedSampler {
 public:
  // `order` must not be empty, and the world size must divide `global_batch_size`.
  DistributedSampler(std::shared_ptr<const Sampler> order, int64_t global_batch_size, Shard shard,
                     LastBatch last_batch);

  // `step` counts from 0 and runs on through the epochs.
  BatchIds BatchAt(int64_t step) const;

  int64_t steps_per_epoch() const;

 private:
  std::shared_ptr<const Sampler> order_;
  int64_t global_batch_size_;
  Shard shard_;
  LastBatch last_batch_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_DISTRIBUTED_SAMPLER_H_
