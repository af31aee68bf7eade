// The process groups of sharded data parallelism.

#ifndef TRAINMARK_COMMON_PARALLEL_SHARDING_GROUPS_H_
#define TRAINMARK_COMMON_PARALLEL_SHARDING_GROUPS_H_

#include <memory>

#include "common/distributed/collectives/communicator.h"

namespace trainmark {

// Cuts the ranks of a job into groups of consecutive ranks. A model's state is divided within each
// group, and repeated from group to group. With one group for each host, weights are gathered over
// a host's own links, and only slices of the gradient cross the network.
class ShardingGroups {
 public:
  // Collective. `size` must divide the number of ranks, and `world` must outlive this object.
  ShardingGroups(Communicator& world, int size);

  // The ranks of this rank's group.
  Communicator& within() const { return within_ ? *within_ : world_; }
  // The ranks that hold the same slices as this one. Null if there is only one group.
  Communicator* across() const { return across_.get(); }

  bool is_first_group() const { return !across_ || across_->is_leader(); }

 private:
  Communicator& world_;
  std::unique_ptr<Communicator> within_;
  std::unique_ptr<Communicator> across_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_SHARDING_GROUPS_H_
