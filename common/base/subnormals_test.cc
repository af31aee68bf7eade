#include "common/base/subnormals.h"

#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>

#include "common/base/parallel.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

int CountThreadsWithSubnormals() {
  std::atomic<int> count = 0;
  OnEveryThread([&] {
    const volatile float least_normal = std::numeric_limits<float>::min();
    count += std::bit_cast<uint32_t>(least_normal / 4) != 0;
  });
  return count;
}

TEST(SubnormalsAsZeroTest, AppliesToEveryThreadWhileItLives) {
  ASSERT_EQ(CountThreadsWithSubnormals(), ThreadCount());
  {
    const SubnormalsAsZero as_zero;
    EXPECT_EQ(CountThreadsWithSubnormals(), 0);
  }
  EXPECT_EQ(CountThreadsWithSubnormals(), ThreadCount());
}

}  // namespace
}  // namespace trainmark
