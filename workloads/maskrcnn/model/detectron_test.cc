// Tests the places where the MLPerf reference differs from torchvision, against values worked out
// in the comments.

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/nn/module.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/model/anchors.h"
#include "workloads/maskrcnn/model/box_head.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/rpn.h"

namespace trainmark::maskrcnn {
namespace {

torch::Tensor Boxes(const std::vector<float>& corners) {
  return torch::tensor(corners).view({-1, 4});
}

ModelConfig Narrow() {
  ModelConfig config;
  config.set_channels(1);
  config.set_classes(2);
  config.mutable_box_head()->set_width(1);
  for (const double ratio : {0.5, 1.0, 2.0}) config.mutable_rpn()->add_anchor_ratios(ratio);
  return config;
}

GroundTruth OneObject(const torch::Tensor& box) {
  return {box.unsqueeze(0), torch::ones({1, 1}, torch::kLong), torch::ones(1, torch::kInt), {}};
}

TEST(DetectronTest, AnchorsAreRoundedAtTheStrideAndCentredOnTheCell) {
  const Pyramid pyramid = {torch::empty({1, 1, 1, 2}), torch::empty({1, 1, 1, 1})};
  // 48x24, 32x32 and 24x48 around (1.5, 1.5), and again 4 further right. At stride 8, the first is
  // 11 by 6 (5.5 rounds to even) times 8, around (3.5, 3.5).
  EXPECT_THAT(Anchors(Narrow(), 2, torch::kCPU).Generate(pyramid, 4, 8),
              TensorEq(Boxes({-22, -10, 25, 13, -14, -14, 17, 17, -10, -22, 13, 25,  //
                              -18, -10, 29, 13, -10, -14, 21, 17, -6,  -22, 17, 25,  //
                              -40, -20, 47, 27, -28, -28, 35, 35, -20, -44, 27, 51})));
}

TEST(DetectronTest, CodingCountsBothEndsOfASide) {
  const Geometry geometry(ModelConfig::detectron);
  // 10x20 around (5, 10), and 20x10 around (15, 5).
  const torch::Tensor from = Boxes({0, 0, 9, 19});
  const torch::Tensor to = Boxes({5, 0, 24, 9});
  constexpr float kDoubling = 5 * std::numbers::ln2;
  const torch::Tensor deltas = Boxes({10, -2.5, kDoubling, -kDoubling});
  EXPECT_THAT(geometry.Encode(from, to, {10, 5}), TensorNear(deltas, 1e-6));
  EXPECT_THAT(geometry.Decode(from, deltas, {10, 5}), TensorNear(to, 1e-6));
  EXPECT_THAT(geometry.Sides(geometry.Decode(from, Boxes({0, 0, 50, 0}), {})),
              TensorNear(torch::tensor({{625, 20}}), 1e-6));
  EXPECT_THAT(geometry.Clip(Boxes({-3, 2, 30, 8}), torch::tensor({20.0f, 9.0f})),
              TensorEq(Boxes({0, 2, 19, 8})));
}

TEST(DetectronTest, AnchorsAcrossTheBorderAreIgnored) {
  torch::nn::Module root;
  const Rpn rpn(Narrow(), {root, 1});
  // Overlaps of 10/11, 1, 1/2, 0 and 0. The first and the last cross the border.
  const torch::Tensor anchors =
      Boxes({-1, 0, 9, 9, 0, 0, 9, 9, 0, 0, 19, 9, 20, 0, 29, 9, 21, 0, 30, 9});
  EXPECT_THAT(
      rpn.MatchAnchors(anchors, torch::tensor({{30.0f, 10.0f}}), OneObject(Boxes({0, 0, 9, 9}))),
      TensorEq(torch::tensor({{kIgnored, 0, kIgnored, kBackground, kIgnored}})));
}

TEST(DetectronTest, ImagesCompeteForTheProposalsOfTraining) {
  ModelConfig config = Narrow();
  config.mutable_rpn()->set_training_proposals(3);
  config.mutable_rpn()->set_test_proposals(3);
  torch::nn::Module root;
  const Rpn rpn(config, {root, 1});
  // Objectness then grows with the features, which are larger in the second image.
  for (const auto& parameter : root.named_parameters()) {
    parameter->detach().fill_(parameter.key().find("bbox") == std::string::npos ? 1 : 0);
  }
  const Pyramid pyramid = {torch::tensor({1.0f, 9.0f}).view({2, 1, 1, 1}).repeat({1, 1, 16, 16})};
  const torch::Tensor anchors = Anchors(config, 1, torch::kCPU).Generate(pyramid, 64, 64);
  const auto counts = [&](bool training) {
    return rpn.Propose(pyramid, anchors, torch::full({2, 2}, 64.0f), training).valid.sum(1);
  };
  EXPECT_THAT(counts(/*training=*/true), TensorEq(torch::tensor({0, 6})));
  EXPECT_THAT(counts(/*training=*/false), TensorEq(torch::tensor({3, 3})));
}

TEST(DetectronTest, TheBoxHeadsLossIsSquareUpToOne) {
  torch::nn::Module root;
  const BoxHead head(Narrow(), {root, 1});
  // With no input the deltas are zero. The positive box should move by a half and by two.
  const Examples examples(Boxes({0, 0, 19, 19, 50, 50, 59, 59}).unsqueeze(0),
                          torch::tensor({{0, kBackground}}, torch::kInt),
                          torch::tensor({{0, 1, -1}}), OneObject(Boxes({1, 4, 20, 23})));
  const auto [classes, boxes] = head.Losses(torch::zeros({2, 7, 7, 1}), examples);
  EXPECT_FLOAT_EQ(classes.item<float>(), std::log(2.0f));
  EXPECT_FLOAT_EQ(boxes.item<float>(), (0.5 * 0.5 / 2 + (2 - 0.5)) / 2);
}

}  // namespace
}  // namespace trainmark::maskrcnn
