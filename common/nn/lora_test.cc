#include "common/nn/lora.h"

#include <memory>

#include "common/device/fast_path.h"
#include "common/kernels/dropout/dropout.h"
#include "common/nn/linear.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// PEFT draws other masks, so its comparison in tests/workloads runs without dropout.
TEST(LowRankAdapterTest, BackwardUsesTheMaskOfForward) {
  const torch::Tensor zero = torch::zeros({}, torch::kLong);
  const auto keys = std::make_shared<torch::Tensor>(DropoutKeys(zero, zero, torch::arange(2), 5));
  torch::nn::Module model;
  Linear layer = {.weight = torch::zeros({40, 32})};
  layer.adapter =
      LowRankAdapter(model, {{"q", 0, 32}, {"v", 36, 4}}, /*inputs=*/32,
                     {.rank = 32, .alpha = 64, .dropout = 0.5, .dropout_keys = keys}, torch::kCPU);
  // With identities for the first adapter, its outputs show the mask.
  Tensors leaves = model.parameters();
  for (const int i : {0, 1}) leaves[i].detach().copy_(torch::eye(32));
  for (const int i : {2, 3}) leaves[i].detach().normal_();
  const torch::Tensor x = leaves.emplace_back(torch::randn({10, 32}).requires_grad_());
  const torch::Tensor actual = layer(x);
  const torch::Tensor mask = actual.slice(1, 0, 32).ne(0);
  EXPECT_NEAR(mask.sum().item<double>(), 160, 40);

  const auto term = [&](int i) {
    return 2 * (2 * x * mask).mm(leaves[i].t()).mm(leaves[i + 1].t());
  };
  const torch::Tensor expected = torch::cat({term(0), torch::zeros({10, 4}), term(2)}, 1);
  EXPECT_THAT(actual, TensorNear(expected, 1e-5));
  const torch::Tensor upstream = torch::randn({10, 40});
  const Tensors gradients = torch::autograd::grad({actual}, leaves, {upstream});
  for (int i = 0;
       const torch::Tensor& wanted : torch::autograd::grad({expected}, leaves, {upstream})) {
    EXPECT_THAT(gradients[i++], TensorNear(wanted, 1e-5));
  }
}

}  // namespace
}  // namespace trainmark
