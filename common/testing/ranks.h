// Runs a test on several ranks, which are CPU processes on this machine.
//
//   OnRanks(2, [](Communicator& communicator) { EXPECT_EQ(communicator.shard().world_size, 2); });

#ifndef TRAINMARK_COMMON_TESTING_RANKS_H_
#define TRAINMARK_COMMON_TESTING_RANKS_H_

#include <chrono>

#include "ATen/Parallel.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/launch/launch.h"
#include "common/distributed/launch/rendezvous.h"
#include "gtest/gtest.h"

namespace trainmark {

// Runs `body(communicator)` in `count` processes, and fails if an expectation fails in any of them.
// The processes are forked, so a test program that calls OnRanks should do all its tensor work
// inside `body`.
template <typename Body>
void OnRanks(int count, Body body) {
  const absl::StatusOr<int> exit_code = Launch(count, [&](const Rank& rank) {
    at::set_num_threads(1);
    constexpr std::chrono::seconds kTimeout(30);
    Communicator communicator(JoinRendezvous(rank, kTimeout).value(), torch::kCPU, kTimeout,
                              Backend::kAuto, /*watchdog=*/nullptr);
    body(communicator);
    communicator.Barrier();
    return testing::Test::HasFailure() ? 1 : 0;
  });
  ASSERT_EQ(exit_code, absl::StatusOr<int>(0));
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_RANKS_H_
