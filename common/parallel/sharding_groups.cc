#include "common/parallel/sharding_groups.h"

#include <vector>

#include "absl/log/absl_check.h"

namespace trainmark {

ShardingGroups::ShardingGroups(Communicator& world, int size) : world_(world) {
  const auto [own, ranks] = world.shard();
  ABSL_CHECK_EQ(ranks % size, 0);
  if (size == ranks) return;
  std::vector<int> same_group, same_slices;
  for (int rank = 0; rank < ranks; ++rank) {
    if (rank / size == own / size) same_group.push_back(rank);
    if (rank % size == own % size) same_slices.push_back(rank);
  }
  within_ = world.Subgroup("within", same_group);
  across_ = world.Subgroup("across", same_slices);
}

}  // namespace trainmark
