#include "workloads/dlrm/kernels/interaction.h"

#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

TEST(InteractionTest, TheFusedCrossNetworkMatchesTheReferenceAtAnyDepth) {
  Tensors inputs = {torch::randn({77, 40})};
  for (int depth = 1; depth <= 3; ++depth) {
    inputs.insert(inputs.end(),
                  {torch::randn({6, 40}) / 8, torch::randn({40, 6}) / 4, torch::randn(40)});
    ExpectToMatchTheReference("FusedCross", inputs, [](const Tensors& in) -> Tensors {
      std::vector<CrossLayer> layers;
      for (size_t i = 1; i < in.size(); i += 3) layers.push_back({in[i], in[i + 1], in[i + 2]});
      return {CrossNetwork(in[0], layers)};
    });
  }
}

}  // namespace
}  // namespace trainmark::dlrm
