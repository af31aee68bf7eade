// Starts the ranks of a job on this machine.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_H_

#include <atomic>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/distributed/discovery.h"
#include "common/samplers/shard.h"

namespace trainmark {

// What a rank is told when it starts.
class Rank {
 public:
  Rank(Shard shard, Path meeting_place, std::atomic<int>& failure)
      : shard_(shard), meeting_place_(std::move(meeting_place)), failure_(failure) {}
  // For a rank that another launcher has started.
  Rank(const Placement& placement, std::atomic<int>& failure)
      : shard_(placement.shard), placement_(placement), failure_(failure) {}

  Shard shard() const { return shard_; }
  const std::optional<Placement>& placement() const { return placement_; }
  // A private folder where the ranks of Launch find each other. Empty for a single rank.
  const Path& meeting_place() const { return meeting_place_; }

  // Makes `exit_code` the job's and returns true, unless a rank has failed before. Only the first
  // failure is worth showing: the others fail because that rank has gone.
  bool ClaimFailure(int exit_code) const {
    int none = 0;
    return failure_.compare_exchange_strong(none, exit_code);
  }

  // Whether Launch has seen a rank die of a signal.
  bool AnotherHasDied() const;

 private:
  Shard shard_;
  std::optional<Placement> placement_;
  Path meeting_place_;
  std::atomic<int>& failure_;
};

// Runs `main` in `count` processes and returns the job's exit code. A single rank is this process.
// The ranks are forked, so call this before any thread starts or any GPU is touched. They die with
// this process, and once one has failed the others get a few seconds to finish. A stop signal is
// passed on to them; if they die of it, so does this process, having cleaned up.
absl::StatusOr<int> Launch(int count, absl::FunctionRef<int(const Rank&)> main);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_H_
