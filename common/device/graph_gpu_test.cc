#include "common/device/graph.h"

#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(GraphTest, ReplaysForwardAndBackwardOnNewInput) {
  const torch::Device device = TestGpu();
  const torch::Tensor weight = torch::arange(3.0, device).requires_grad_();
  weight.mutable_grad() = torch::zeros(3, device);
  const torch::Tensor x = torch::zeros(3, device);
  torch::Tensor result;
  const Graph graph(device, [&] {
    weight.grad().zero_();
    const torch::Tensor loss = (weight * x).sum();
    loss.backward();
    result = loss.detach();
  });
  for (const double value : {2.0, 5.0}) {
    x.fill_(value);
    graph.Replay();
    EXPECT_EQ(result.item<double>(), 3 * value);
    EXPECT_THAT(weight.grad(), TensorEq(x));
  }
}

}  // namespace
}  // namespace trainmark
