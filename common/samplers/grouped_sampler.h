// Samplers whose every batch comes from one group, such as the images of one aspect ratio.

#ifndef TRAINMARK_COMMON_SAMPLERS_GROUPED_SAMPLER_H_
#define TRAINMARK_COMMON_SAMPLERS_GROUPED_SAMPLER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "common/samplers/shard.h"

namespace trainmark {

// Rearranges another sampler's order so that each batch of `batch_size` consecutive positions comes
// from one group. Samples keep their order within a group, and batches are ordered by their first
// samples. Each group's last batch is padded from the start of the group (kFill) or with kNoSample
// (kShort), so size() is a whole number of batches.
class GroupedSampler final : public Sampler {
 public:
  // `groups[i]` is the group id of sample i of `order`. The ids may be any integers.
  GroupedSampler(std::shared_ptr<const Sampler> order, std::vector<int> groups, int64_t batch_size,
                 LastBatch last_batch);

  int64_t SampleAt(int64_t epoch, int64_t position) const override;

 private:
  std::vector<int64_t> Arrange(int64_t epoch) const;

  const std::shared_ptr<const Sampler> order_;
  const std::vector<int> groups_;
  const int64_t batch_size_;
  const LastBatch last_batch_;
  mutable absl::Mutex mutex_;
  // The orders of the most recently requested epochs. Neighbouring epochs are kept because the
  // loader prefetches across the end of an epoch.
  mutable std::map<int64_t, std::vector<int64_t>> arranged_ ABSL_GUARDED_BY(mutex_);
};

// Each global batch is from one group, so a step's samples do not depend on the number of ranks.
DistributedSampler DistributedGroupedSampler(std::shared_ptr<const Sampler> order,
                                             std::vector<int> groups, int64_t global_batch_size,
                                             Shard shard, LastBatch last_batch);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_GROUPED_SAMPLER_H_
