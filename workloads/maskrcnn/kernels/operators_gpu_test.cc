#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/kernels/matching.h"
#include "workloads/maskrcnn/kernels/nms.h"
#include "workloads/maskrcnn/kernels/roi_align.h"
#include "workloads/maskrcnn/kernels/sampling.h"
#include "workloads/maskrcnn/kernels/versions.h"

namespace trainmark::maskrcnn {
namespace {

// Whole-number coordinates produce ties.
torch::Tensor RandomBoxes(int64_t lists, int64_t count, double reach, double largest) {
  const torch::Tensor corner = (torch::rand({lists, count, 2}) * reach).floor();
  return torch::cat({corner, corner + 1 + (torch::rand_like(corner) * largest).floor()}, 2);
}

TEST(DetectionOperatorsTest, SuppressionMatchesTheReference) {
  torch::manual_seed(1);
  for (const int64_t count : {1, 64, 700}) {
    const torch::Tensor boxes = RandomBoxes(3, count, 60, 40);
    const torch::Tensor candidates = torch::rand({3, count}) < 0.9;
    for (const float side_offset : {0.0f, 1.0f}) {
      const torch::Tensor expected = NmsReference(boxes, candidates, side_offset, 0.5);
      ForEachVersion([&](torch::Device device) {
        EXPECT_THAT(Nms(boxes.to(device), candidates.to(device), side_offset, 0.5),
                    TensorEq(expected));
      });
    }
  }
}

TEST(DetectionOperatorsTest, MatchingMatchesTheReference) {
  torch::manual_seed(1);
  const torch::Tensor objects = RandomBoxes(3, 9, 100, 50);
  const torch::Tensor counts = torch::tensor({9, 0, 4}, torch::kInt);
  for (const bool shared : {true, false}) {
    const torch::Tensor boxes = RandomBoxes(shared ? 1 : 3, 1500, 100, 50);
    const MatchRule rule = {0.7, 0.3, /*allow_low_quality=*/shared,
                            /*side_offset=*/shared ? 1.0f : 0.0f};
    const torch::Tensor expected = MatchReference(boxes, objects, counts, rule);
    EXPECT_TRUE((expected[1] == kBackground).all().item<bool>());
    ForEachVersion([&](torch::Device device) {
      EXPECT_THAT(Match(boxes.to(device), objects.to(device), counts.to(device), rule),
                  TensorEq(expected));
    });
  }
}

SamplingKey KeyOn(torch::Device device, int64_t step, const torch::Tensor& ids) {
  const auto scalar = [&](int64_t value) { return torch::tensor(value, torch::kLong).to(device); };
  return {scalar(-0x123456789ABCDEF), scalar(step), ids.to(device), /*purpose=*/1};
}

TEST(DetectionOperatorsTest, SamplingMatchesTheReferenceAndKeepsToItsQuota) {
  torch::manual_seed(1);
  const torch::Tensor ids = torch::tensor({7, 8, 9}, torch::kLong);
  for (const int64_t boxes : {10, 3000}) {
    // Many positives, few, and nothing to choose.
    const torch::Tensor matches = torch::randint(-2, 2, {3, boxes}, torch::kInt);
    matches[1].slice(0, 8).clamp_max_(kBackground);
    matches[2].fill_(kIgnored);
    const torch::Tensor chosen = SampleReference(matches, {64, 16}, KeyOn(torch::kCPU, 5, ids));
    const torch::Tensor kinds =
        matches.gather(1, chosen.clamp_min(0)).masked_fill(chosen < 0, kIgnored);
    const torch::Tensor positives = (matches >= 0).sum(1).clamp_max(16);
    EXPECT_THAT((kinds >= 0).sum(1), TensorEq(positives));
    EXPECT_THAT((kinds == kBackground).sum(1),
                TensorEq((matches == kBackground).sum(1).minimum(64 - positives)));
    ForEachVersion([&](torch::Device device) {
      EXPECT_THAT(Sample(matches.to(device), {64, 16}, KeyOn(device, 5, ids)), TensorEq(chosen));
    });
  }
}

TEST(DetectionOperatorsTest, SamplingIsEvenOverStepsAndImages) {
  const torch::Device device = TestGpu();
  const torch::Tensor matches = torch::full({100, 20}, kBackground, torch::kInt).to(device);
  torch::Tensor times = torch::zeros(20, torch::kLong);
  for (int64_t step = 0; step < 20; ++step) {
    times +=
        Sample(matches, {5, 2}, KeyOn(device, step, torch::arange(100))).flatten().cpu().bincount();
  }
  // Each box should be chosen 500 times, with a standard deviation of 19.
  EXPECT_LT((times - 500).abs().max().item<int>(), 80);
}

// Returns the pooled sets, followed by the levels' gradients.
std::vector<torch::Tensor> PoolAndBack(Pyramid pyramid, std::vector<Regions> sets,
                                       torch::Device device, torch::Dtype type) {
  for (torch::Tensor& level : pyramid) level = level.to(device, type).detach().requires_grad_();
  for (Regions& set : sets) {
    set = {set.boxes.to(device), set.images.to(device), set.levels.to(device), set.bins,
           set.samples};
  }
  std::vector<torch::Tensor> results = RoiAlign(pyramid, sets);
  std::vector<torch::Tensor> output_gradients;
  output_gradients.reserve(results.size());
  for (const torch::Tensor& pooled : results) {
    output_gradients.push_back(
        (torch::arange(pooled.numel()) % 13 - 6).view_as(pooled).to(device, type));
  }
  std::ranges::move(torch::autograd::grad(results, pyramid, output_gradients),
                    std::back_inserter(results));
  return results;
}

TEST(DetectionOperatorsTest, RoiAlignMatchesTheReferenceForwardAndBackward) {
  torch::manual_seed(1);
  const Pyramid pyramid = {torch::randn({3, 16, 26, 19}).to(torch::kBFloat16),
                           torch::randn({3, 16, 13, 10}).to(torch::kBFloat16)};
  // Some reach past the image, some are under a pixel, and the second image has none.
  const auto set = [](int64_t count, int bins, int samples) -> Regions {
    return {RandomBoxes(1, count, 100, 60)[0] * 0.93 - 12, (torch::arange(count) > count / 8) * 2,
            torch::randint(-1, 2, {count}), bins, samples};
  };
  const std::vector<Regions> sets = {set(20, 3, 1), set(400, 7, 2), set(9, 14, 2)};
  ChooseKernels(KernelChoice::kReference);
  const std::vector<torch::Tensor> exact = PoolAndBack(pyramid, sets, torch::kCPU, torch::kDouble);
  ForEachVersion([&](torch::Device device) {
    for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
      const std::vector<torch::Tensor> actual = PoolAndBack(pyramid, sets, device, type);
      // In fp32, a sample's position is rounded to about a millionth of a pixel.
      const double tolerance = type == torch::kFloat ? 1e-5 : kBfloat16Epsilon / 2;
      for (size_t i = 0; i < exact.size(); ++i) {
        EXPECT_THAT(actual[i], TensorNear(exact[i], tolerance)) << i << type;
      }
    }
  });
}

TEST(DetectionOperatorsTest, MaskTargetsMatchTheReference) {
  torch::manual_seed(1);
  // Two images of three objects, each of two closed parts with six edges.
  const torch::Tensor corners = torch::rand({2, 6, 6, 2}) * 90;
  const torch::Tensor polygons = torch::cat({corners, corners.roll(1, 2)}, 3).flatten(1, 2);
  const torch::Tensor level = polygons.floor().index_select(2, torch::tensor({0, 1, 2, 1}));
  const torch::Tensor starts =
      torch::arange(0, 37, 6, torch::kInt).unfold(0, 3, 2).repeat({2, 1, 1});
  const torch::Tensor boxes = RandomBoxes(1, 40, 50, 70)[0] * 0.97;
  const torch::Tensor images = torch::randint(2, {40});
  const torch::Tensor objects = torch::randint(3, {40});
  for (const MaskRule rule : {MaskRule::kRasterize, MaskRule::kAverage}) {
    const torch::Tensor edges = rule == MaskRule::kRasterize ? polygons : level;
    const torch::Tensor expected =
        MaskTargetsReference({edges, starts}, boxes, images, objects, 28, rule);
    EXPECT_GT(expected.abs().mean().item<double>(), 0.1);
    ForEachVersion([&](torch::Device device) {
      EXPECT_THAT(MaskTargets({edges.to(device), starts.to(device)}, boxes.to(device),
                              images.to(device), objects.to(device), 28, rule),
                  TensorNear(expected, rule == MaskRule::kRasterize ? 0 : 1e-5));
    });
  }
}

}  // namespace
}  // namespace trainmark::maskrcnn
