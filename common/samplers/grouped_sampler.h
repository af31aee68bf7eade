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

// Rearranges another sampler's order into runs of `batch_size` positions. A group keeps its order,
// and the batches follow the order of their first samples. Each group's last batch is filled from
// the group's start, or with kNoSample if it is to stay short, so size() is a whole number of
// batches.
class GroupedSampler final : public Sampler {
 public:
  // `groups` has a number for each sample of `order`. Any numbers will do.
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
  // The epochs that were last asked for. A loader reads across the end of one.
  mutable std::map<int64_t, std::vector<int64_t>> arranged_ ABSL_GUARDED_BY(mutex_);
};

// Each global batch is from one group, so a step's samples do not depend on the number of ranks.
DistributedSampler DistributedGroupedSampler(std::shared_ptr<const Sampler> order,
                                             std::vector<int> groups, int64_t global_batch_size,
                                             Shard shard, LastBatch last_batch);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_GROUPED_SAMPLER_H_
