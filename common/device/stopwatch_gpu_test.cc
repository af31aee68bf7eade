#include "common/device/stopwatch.h"

#include <chrono>
#include <thread>
#include <vector>

#include "common/device/device.h"
#include "common/testing/gpu.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(StopwatchTest, LapsLieBetweenWhatTheHostSawInsideAndAround) {
  const torch::Device device = TestGpu();
  const auto start = std::chrono::steady_clock::now();
  Stopwatch stopwatch(device);
  for (const int milliseconds : {20, 50}) {
    Synchronize(device);
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    stopwatch.Lap();
  }
  const std::vector<double> laps = stopwatch.Seconds();
  const std::chrono::duration<double> around = std::chrono::steady_clock::now() - start;
  ASSERT_EQ(laps.size(), 2);
  // The two clocks may drift a little apart.
  EXPECT_GE(laps[0], 0.99 * 0.02);
  EXPECT_GE(laps[1], 0.99 * 0.05);
  EXPECT_LE(laps[0] + laps[1], 1.01 * around.count());
}

}  // namespace
}  // namespace trainmark
