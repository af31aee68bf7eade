#include "common/kernels/pixels/pixels.h"

#include "ATen/autocast_mode.h"
#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(GpuPixelsTest, MatchesTheReferenceBitForBit) {
  const torch::Device device = TestGpu();
  const torch::Tensor pixels = torch::randint(256, {3, 5, 101, 3}, torch::kByte).to(device);
  const torch::Tensor mean = torch::tensor({123.68, 116.78, 103.94}).to(device);
  const torch::Tensor deviation = torch::tensor({58.4, 57.1, 1.0}).to(device);
  for (const torch::Tensor& mirror :
       {torch::tensor({true, false, true}, device), torch::Tensor()}) {
    const torch::Tensor expected = NormalizePixelsReference(pixels, mirror, mean, deviation);
    EXPECT_THAT(NormalizePixels(pixels, mirror, mean, deviation), TensorEq(expected));
    EXPECT_THAT(NormalizePixels(pixels, mirror, mean, deviation, /*channels=*/4),
                TensorEq(torch::cat({expected, 0 * expected.slice(1, 0, 1)}, 1)));
    for (const torch::Dtype type : {torch::kBFloat16, torch::kHalf}) {
      at::autocast::set_autocast_dtype(device.type(), type);
      at::autocast::set_autocast_enabled(device.type(), true);
      const torch::Tensor actual = NormalizePixels(pixels, mirror, mean, deviation);
      at::autocast::set_autocast_enabled(device.type(), false);
      EXPECT_THAT(actual, TensorEq(expected.to(type))) << type;
      EXPECT_TRUE(actual.is_contiguous(torch::MemoryFormat::ChannelsLast));
    }
  }
}

}  // namespace
}  // namespace trainmark
