#include "common/samplers/grouped_sampler.h"

#include <cstdlib>
#include <utility>

#include "absl/log/absl_check.h"

namespace trainmark {
namespace {

int64_t CountBatches(const std::vector<int>& groups, int64_t batch_size) {
  std::map<int, int64_t> seen;
  int64_t batches = 0;
  for (const int group : groups) batches += seen[group]++ % batch_size == 0;
  return batches;
}

}  // namespace

GroupedSampler::GroupedSampler(std::shared_ptr<const Sampler> order, std::vector<int> groups,
                               int64_t batch_size, LastBatch last_batch)
    : Sampler(CountBatches(groups, batch_size) * batch_size),
      order_(std::move(order)),
      groups_(std::move(groups)),
      batch_size_(batch_size),
      last_batch_(last_batch) {
  ABSL_CHECK_EQ(order_->size(), std::ssize(groups_));
}

int64_t GroupedSampler::SampleAt(int64_t epoch, int64_t position) const {
  const absl::MutexLock lock(mutex_);
  if (!arranged_.contains(epoch)) {
    std::erase_if(arranged_, [&](const auto& other) { return std::abs(other.first - epoch) > 1; });
    arranged_[epoch] = Arrange(epoch);
  }
  return arranged_[epoch][position];
}

std::vector<int64_t> GroupedSampler::Arrange(int64_t epoch) const {
  std::map<int, std::vector<int64_t>> members;
  // Each batch is a group id and the index of its first sample among the group's members.
  std::vector<std::pair<int, int64_t>> batches;
  for (int64_t position = 0; position < order_->size(); ++position) {
    const int64_t sample = order_->SampleAt(epoch, position);
    std::vector<int64_t>& group = members[groups_[sample]];
    if (group.size() % batch_size_ == 0) batches.emplace_back(groups_[sample], group.size());
    group.push_back(sample);
  }

  std::vector<int64_t> samples;
  samples.reserve(size());
  for (const auto& [number, first] : batches) {
    const std::vector<int64_t>& group = members[number];
    for (int64_t i = first; i < first + batch_size_; ++i) {
      const bool gap = i >= std::ssize(group) && last_batch_ == LastBatch::kShort;
      samples.push_back(gap ? kNoSample : group[i % group.size()]);
    }
  }
  return samples;
}

DistributedSampler DistributedGroupedSampler(std::shared_ptr<const Sampler> order,
                                             std::vector<int> groups, int64_t global_batch_size,
                                             Shard shard, LastBatch last_batch) {
  return DistributedSampler(std::make_shared<GroupedSampler>(std::move(order), std::move(groups),
                                                             global_batch_size, last_batch),
                            global_batch_size, shard, last_batch);
}

}  // namespace trainmark
