// Assigns the samples of each step to the ranks.
//
//   const auto order = std::make_shared<RandomSampler>(size, seed);
//   const DistributedSampler sampler(order, global_batch_size, shard, LastBatch::kFill);
//   const BatchIds ids = sampler.BatchAt(step);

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

// How to treat the last batch of an epoch when too few samples remain to fill it.
enum class LastBatch {
  // Fill it from the start of the epoch, so that every step has the same shape. Used for training.
  kFill,
  // Leave it short, and perhaps empty on some ranks, so that no sample counts twice. Used for
  // evaluation.
  kShort,
};

// Splits a sampler's order into global batches, and gives each rank an equal, contiguous slice of
// each batch. The samples of a step do not depend on the number of ranks.
class DistributedSampler {
 public:
  // `order` must not be empty, and the world size must divide `global_batch_size`.
  DistributedSampler(std::shared_ptr<const Sampler> order, int64_t global_batch_size, Shard shard,
                     LastBatch last_batch);

  // `step` counts from 0 at the start of training, and does not reset at each epoch.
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
