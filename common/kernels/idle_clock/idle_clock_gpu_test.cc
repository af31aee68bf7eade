#include "common/kernels/idle_clock/idle_clock.h"

#include <chrono>
#include <thread>

#include "common/device/device.h"
#include "common/testing/gpu.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(IdleClockTest, CountsWhatLiesBetweenStartAndStopAndNothingElse) {
  const torch::Device device = TestGpu();
  const auto idle = [&](int milliseconds) {
    Synchronize(device);
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  };
  IdleClock clock(device);
  const auto start = std::chrono::steady_clock::now();
  for (const int milliseconds : {20, 50}) {
    clock.Start();
    idle(milliseconds);
    clock.Stop();
    idle(40);
  }
  const double seconds = 1e-9 * clock.Read().item<int64_t>();
  const std::chrono::duration<double> around = std::chrono::steady_clock::now() - start;
  // The two clocks may drift a little apart.
  EXPECT_GE(seconds, 0.99 * 0.07);
  EXPECT_LE(seconds, 1.01 * (around.count() - 0.08));
}

}  // namespace
}  // namespace trainmark
