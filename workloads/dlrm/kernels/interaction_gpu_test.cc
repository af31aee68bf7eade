#include "workloads/dlrm/kernels/interaction.h"

#include <cstdint>
#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

// `inputs` holds x0, and then each layer's down, up and bias.
Tensors Cross(const Tensors& inputs) {
  std::vector<CrossLayer> layers;
  for (size_t i = 1; i < inputs.size(); i += 3)
    layers.push_back({inputs[i], inputs[i + 1], inputs[i + 2]});
  return {CrossNetwork(inputs[0], layers)};
}

Tensors CrossByDefinition(const Tensors& inputs) {
  torch::Tensor x = inputs[0];
  for (size_t i = 1; i < inputs.size(); i += 3)
    x = inputs[0] * torch::linear(torch::linear(x, inputs[i]), inputs[i + 1], inputs[i + 2]) + x;
  return {x};
}

Tensors RandomInputs(int64_t samples, int64_t width, int depth) {
  Tensors inputs = {torch::randn({samples, width})};
  for (int i = 0; i < depth; ++i) {
    inputs.insert(inputs.end(), {torch::randn({6, width}) / 8, torch::randn({width, 6}) / 4,
                                 torch::randn(width)});
  }
  return inputs;
}

TEST(InteractionTest, TheFusedCrossNetworkMatchesTheReferenceAtAnyDepth) {
  for (int depth = 1; depth <= 3; ++depth)
    ExpectToMatchTheReference("FusedCross", RandomInputs(77, 40, depth), Cross);
}

TEST(InteractionTest, EveryVersionOfTheCrossNetworkMatchesItsDefinition) {
  // A CPU has LibTorch compute the products for 77 samples, and uses our own for 141.
  for (const int64_t samples : {77, 141}) {
    for (int depth = 1; depth <= 3; ++depth) {
      SCOPED_TRACE(testing::Message() << samples << " samples, depth " << depth);
      ExpectAllVersionsToMatch("FusedCross", RandomInputs(samples, 48, depth), Cross,
                               CrossByDefinition);
    }
  }
}

}  // namespace
}  // namespace trainmark::dlrm
