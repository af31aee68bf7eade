#ifndef TRAINMARK_COMMON_TESTING_RANKS_H_
#define TRAINMARK_COMMON_TESTING_RANKS_H_

#include <chrono>

#include "ATen/Parallel.h"
#include "common/distributed/communicator.h"
#include "common/distributed/launch.h"
#include "gtest/gtest.h"

namespace trainmark {

// Runs `body(communicator)` in `count` processes, and fails if an expectation fails in any. They
// are forked, so a test program that uses this should do all its tensor work inside it.
template <typename Body>
void OnRanks(int count, Body body) {
  const absl::StatusOr<int> exit_code = Launch(count, [&](const Rank& rank) {
    at::set_num_threads(1);
    Communicator communicator(rank, torch::kCPU, std::chrono::seconds(30));
    body(communicator);
    communicator.Barrier();
    return testing::Test::HasFailure() ? 1 : 0;
  });
  ASSERT_EQ(exit_code, absl::StatusOr<int>(0));
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_RANKS_H_
