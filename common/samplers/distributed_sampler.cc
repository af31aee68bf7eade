#include "common/samplers/distributed_sampler.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_check.h"

namespace trainmark {

DistributedSampler::DistributedSampler(std::shared_ptr<const Sampler> order,
                                       int64_t global_batch_size, Shard shard, LastBatch last_batch)
    : order_(std::move(order)),
      global_batch_size_(global_batch_size),
      shard_(shard),
      last_batch_(last_batch) {
  ABSL_CHECK_GT(order_->size(), 0);
  ABSL_CHECK_EQ(global_batch_size % shard.world_size, 0);
}

BatchIds DistributedSampler::BatchAt(int64_t step) const {
  const int64_t share = global_batch_size_ / shard_.world_size;
  const int64_t begin = step % steps_per_epoch() * global_batch_size_ + shard_.rank * share;
  const int64_t end =
      last_batch_ == LastBatch::kFill ? begin + share : std::min(begin + share, order_->size());
  BatchIds batch = {.epoch = step / steps_per_epoch()};
  for (int64_t position = begin; position < end; ++position) {
    const int64_t sample = order_->SampleAt(batch.epoch, position % order_->size());
    if (sample != Sampler::kNoSample) batch.samples.push_back(sample);
  }
  return batch;
}

int64_t DistributedSampler::steps_per_epoch() const {
  return (order_->size() + global_batch_size_ - 1) / global_batch_size_;
}

}  // namespace trainmark
