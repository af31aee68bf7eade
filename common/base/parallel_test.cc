#include "common/base/parallel.h"

#include <atomic>
#include <bit>
#include <cstdint>
#include <latch>
#include <limits>

#include "gtest/gtest.h"

namespace trainmark {
namespace {

// Returns how many of the threads compute a subnormal product.
int CountThreadsWithSubnormals() {
  std::atomic<int> count = 0;
  // The latch makes each thread take exactly one task.
  std::latch all_started(ThreadCount());
  ParallelFor(ThreadCount(), [&](int64_t /*task*/) {
    all_started.arrive_and_wait();
    const volatile float least_normal = std::numeric_limits<float>::min();
    count += std::bit_cast<uint32_t>(least_normal / 4) != 0;
  });
  return count;
}

TEST(ParallelTest, FlushingSubnormalsReachesThreadsThatAlreadyRun) {
  ASSERT_EQ(CountThreadsWithSubnormals(), ThreadCount());
  FlushSubnormalsToZero();
  EXPECT_EQ(CountThreadsWithSubnormals(), 0);
}

}  // namespace
}  // namespace trainmark
