#include "common/optim/loss_scaler.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(LossScalerTest, HalvesAtAnOverflowAndDoublesAfterARunWithout) {
  const torch::Tensor scale = torch::zeros({});
  LossScaler scaler(scale, /*steps_to_grow=*/2);
  std::vector<float> scales;
  for (const bool finite : {true, false, true, true, true, true}) {
    scaler.Update(torch::tensor(finite));
    scales.push_back(scale.item<float>() / 65536);
  }
  EXPECT_THAT(scales, testing::ElementsAre(1, 0.5, 0.5, 1, 1, 2));
}

}  // namespace
}  // namespace trainmark
