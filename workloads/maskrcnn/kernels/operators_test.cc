#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/testing/oracle.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/maskrcnn/kernels/matching.h"
#include "workloads/maskrcnn/kernels/nms.h"
#include "workloads/maskrcnn/kernels/roi_align.h"
#include "workloads/maskrcnn/kernels/versions.h"

namespace trainmark::maskrcnn {
namespace {

torch::Tensor Oracle(const std::string& name) {
  static const std::map<std::string, torch::Tensor> tensors = RunOracle().tensors;
  return tensors.at(name).clone();
}

TEST(OperatorsTest, SuppressionMatchesTorchvision) {
  const torch::Tensor kept = Oracle("kept").unsqueeze(0);
  ASSERT_FALSE(kept.all().item<bool>());
  ForEachVersion([&](torch::Device /*cpu*/) {
    EXPECT_THAT(Nms(Oracle("boxes").unsqueeze(0), torch::ones_like(kept), 0, 0.7), TensorEq(kept));
  });
}

TEST(OperatorsTest, MatchingMatchesTorchvision) {
  const auto match = [](const MatchRule& rule) {
    return Match(Oracle("boxes").unsqueeze(0), Oracle("objects").unsqueeze(0),
                 torch::full({1}, 12, torch::kInt), rule)[0];
  };
  ForEachVersion([&](torch::Device /*cpu*/) {
    EXPECT_THAT(match({0.7, 0.3, /*allow_low_quality=*/true, 0}), TensorEq(Oracle("rescued")));
    EXPECT_THAT(match({0.5, 0.5, /*allow_low_quality=*/false, 0}), TensorEq(Oracle("matches")));
  });
}

TEST(OperatorsTest, RoiAlignMatchesTorchvision) {
  ForEachVersion([&](torch::Device /*cpu*/) {
    Pyramid pyramid(3);
    for (int i = 0; i < 3; ++i) pyramid[i] = Oracle(absl::StrCat("level", i)).requires_grad_();
    const torch::Tensor pooled =
        RoiAlign(pyramid, {{Oracle("regions"), Oracle("images"), Oracle("levels"), 7, 2}})[0]
            .permute({0, 3, 1, 2});
    EXPECT_THAT(pooled, TensorNear(Oracle("pooled"), 1e-5));
    pooled.backward(Oracle("slope"));
    for (int i = 0; i < 3; ++i) {
      EXPECT_THAT(pyramid[i].grad(), TensorNear(Oracle(absl::StrCat("gradient", i)), 1e-5));
    }
  });
}

TEST(OperatorsTest, AnInclusiveSideIsOneLonger) {
  // The boxes share 5x10 of 15x10 pixels, a third. Without the side offset it is 4x9 of 14x9.
  const torch::Tensor boxes =
      torch::tensor({{{0.0f, 0.0f, 9.0f, 9.0f}, {5.0f, 0.0f, 14.0f, 9.0f}}});
  const torch::Tensor both = torch::ones({1, 2}, torch::kBool);
  ForEachVersion([&](torch::Device /*cpu*/) {
    EXPECT_EQ(Nms(boxes, both, 1, 0.33).sum().item<int>(), 1);
    EXPECT_EQ(Nms(boxes, both, 1, 0.34).sum().item<int>(), 2);
    EXPECT_EQ(Nms(boxes, both, 0, 0.29).sum().item<int>(), 2);
  });
}

}  // namespace
}  // namespace trainmark::maskrcnn
