#include "workloads/video/model/motion.h"

#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

class SampleWithBlurTest : public testing::Test {
 protected:
  const torch::Tensor frames_ = torch::rand({2, 3, 16, 16});
  const torch::Tensor x_ = torch::arange(16.0).expand({2, 16, 16});
  const torch::Tensor y_ = x_.transpose(1, 2);
};

TEST_F(SampleWithBlurTest, ANarrowGaussianMovesWholePixelsAndRepeatsTheEdge) {
  const torch::Tensor moved = SampleWithBlur(frames_, x_ + 3, y_ - 1, torch::full_like(x_, 0.1));
  const torch::Tensor padded = torch::replication_pad2d(frames_, {0, 3, 1, 0});
  EXPECT_THAT(moved, TensorNear(padded.narrow(3, 3, 16).narrow(2, 0, 16), 1e-6));
}

TEST_F(SampleWithBlurTest, AwayFromTheEdgesItIsAConvolution) {
  const torch::Tensor taps = (-0.5 * torch::arange(-6.0, 7.0).square()).softmax(0);
  const torch::Tensor expected =
      torch::conv2d(frames_.view({6, 1, 16, 16}), taps.outer(taps).view({1, 1, 13, 13}));
  const torch::Tensor blurred = SampleWithBlur(frames_, x_, y_, torch::ones_like(x_));
  EXPECT_THAT(blurred.narrow(2, 6, 4).narrow(3, 6, 4),
              TensorNear(expected.view({2, 3, 4, 4}), 1e-5));
}

}  // namespace
}  // namespace trainmark::video
