#include "workloads/video/kernels/projection.h"

#include "common/kernels/attention/attention.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

// The layer is wider than a tile, and its parts do not end where tiles do.
Tensors InputsWithOutputs(int outputs) {
  return {torch::randn({3, 37, 16}), torch::randn({outputs, 16}), torch::randn(outputs)};
}

TEST(ProjectionTest, GeluMatchesTheReference) {
  ExpectToMatchTheReference("GeluWithBiasSum", InputsWithOutputs(264), [](const Tensors& in) {
    return Tensors{ProjectAndGelu({in[1], in[2]}, in[0])};
  });
}

TEST(ProjectionTest, ThreePartsMatchTheReference) {
  ExpectToMatchTheReference("SplitWithBiasSum", InputsWithOutputs(264), [](const Tensors& in) {
    return ProjectAndSplit({in[1], in[2]}, in[0], 3);
  });
}

TEST(ProjectionTest, TheSpareTokenStandsForAnAppendedKeyAndValue) {
  Tensors inputs = InputsWithOutputs(32);
  inputs.insert(inputs.end(), {torch::randn({1, 1, 32}), torch::randn({3, 5, 16})});
  ExpectToMatchTheReference("", inputs, [](const Tensors& in) -> Tensors {
    const Linear layer = {in[1], in[2]};
    if (SpareTokens(in[0].device()) == 0) {
      return {MultiHeadAttention(in[4], layer(in[0]), /*heads=*/2, in[3])};
    }
    // What the spare token holds must not matter.
    const Tensors halves =
        ProjectAndSplit(layer, torch::cat({in[0], in[0].slice(1, 0, 1)}, 1), 2, in[3]);
    return {LibTorchAttention(in[4], halves[0], halves[1], /*heads=*/2)};
  });
}

TEST(ProjectionTest, TheExtraTokenGivesTheLayerNoGradient) {
  Tensors inputs = InputsWithOutputs(272);
  inputs.push_back(torch::randn({1, 1, 272}));
  ExpectToMatchTheReference("SplitWithBiasSum", inputs, [](const Tensors& in) {
    return ProjectAndSplit({in[1], in[2]}, in[0], 2, in[3]);
  });
}

}  // namespace
}  // namespace trainmark::video
