// Starts the ranks of a job on this machine, as `torchrun --nproc_per_node` would.
//
//   const absl::StatusOr<int> exit_code = Launch(4, [](const Rank& rank) { return Train(rank); });

#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_LAUNCH_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_LAUNCH_H_

#include <atomic>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/distributed/launch/discovery.h"
#include "common/samplers/shard.h"

namespace trainmark {

// The identity of one process within its job, and its link to whatever launched it.
class Rank {
 public:
  Rank(Shard shard, Path rendezvous_folder, std::atomic<int>& failure)
      : shard_(shard), rendezvous_folder_(std::move(rendezvous_folder)), failure_(failure) {}
  // For a rank that another launcher has started.
  Rank(const Placement& placement, std::atomic<int>& failure)
      : shard_(placement.shard), placement_(placement), failure_(failure) {}

  Shard shard() const { return shard_; }
  const std::optional<Placement>& placement() const { return placement_; }
  // A private folder through which ranks started by Launch find each other. The path is empty for a
  // single rank.
  const Path& rendezvous_folder() const { return rendezvous_folder_; }

  // Makes `exit_code` the job's exit code and returns true, unless some rank has already failed.
  // Only the first failure is worth showing, since the other ranks fail as a result of it.
  bool ClaimFailure(int exit_code) const {
    int none = 0;
    return failure_.compare_exchange_strong(none, exit_code);
  }

  // Whether Launch has seen a rank die of a signal.
  bool AnotherHasDied() const;

 private:
  Shard shard_;
  std::optional<Placement> placement_;
  Path rendezvous_folder_;
  std::atomic<int>& failure_;
};

// Runs `main` in `count` processes and returns the job's exit code. A single rank runs in this
// process, unless `always_fork` is set. Other ranks are forked, so call this before starting any
// thread or touching any GPU.
//
// The ranks die with this process. Once one has failed, the others get a few seconds to finish. A
// stop signal is forwarded to the ranks; if it kills them, this process cleans up and dies of the
// same signal.
absl::StatusOr<int> Launch(int count, absl::FunctionRef<int(const Rank&)> main,
                           bool always_fork = false);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_LAUNCH_H_
