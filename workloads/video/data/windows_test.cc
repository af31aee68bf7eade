#include "workloads/video/data/windows.h"

#include <numbers>
#include <numeric>
#include <set>
#include <vector>

#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/split.h"

namespace trainmark::video {
namespace {

// A clip whose red channel is the frame's number, from `first` on, and whose green channel grows to
// the right. In each frame the camera moves one unit forward and two to the left.
Clip Counting(int64_t first, int64_t frames) {
  const torch::Tensor frame_indices = torch::arange(first, first + frames);
  const torch::Tensor pixels = torch::zeros({frames, 4, 4, 3}, torch::kByte);
  pixels.select(3, 0).copy_(frame_indices.view({-1, 1, 1}));
  pixels.select(3, 1).copy_(torch::arange(4));
  return {
      .name = std::to_string(first),
      .frames = frames,
      .pixels = [pixels](const torch::Tensor& wanted) { return pixels.index_select(0, wanted); },
      .poses = frame_indices.outer(torch::tensor({1, 2, 0})).to(torch::kDouble)};
}

VideoConfig Pixels() {
  VideoConfig config;
  config.mutable_model()->set_space(ModelConfig::pixels);
  config.mutable_input()->set_size(4);
  return config;
}

Batch LoadAll(const WindowDataset& windows, int64_t epoch = 0) {
  BatchIds ids = {epoch, std::vector<int64_t>(windows.size())};
  std::iota(ids.samples.begin(), ids.samples.end(), 0);
  return windows.Load(ids).value();
}

// Returns one channel of each frame's top left pixel, converted from the model's space to 8 bits.
torch::Tensor Levels(const torch::Tensor& frames, int channel) {
  return ((frames.select(2, channel).select(2, 0).select(2, 0) + 1) * 127.5).round();
}

std::set<int> Seen(const Batch& batch) {
  const torch::Tensor all = Levels(torch::cat({batch["context"], batch["goals"]}, 1), 0).flatten();
  return {all.data_ptr<float>(), all.data_ptr<float>() + all.numel()};
}

TEST(ActionsTest, AreInTheAxesOfTheStart) {
  constexpr double kPi = std::numbers::pi;
  const torch::Tensor from = torch::tensor({10.0, 20.0, kPi / 2}, torch::kDouble);
  EXPECT_THAT(ActionBetween(from, from), TensorNear(torch::tensor({-1.0 / 3, 0.0, 0.0}), 1e-6));
  EXPECT_THAT(ActionBetween(from, torch::tensor({6.0, 25.0, -0.75 * kPi}, torch::kDouble)),
              TensorNear(torch::tensor({1.0, 1.0, 0.75 * kPi}), 1e-6));
}

TEST(WindowsTest, GoalsStayWithinTheClipAndMatchTheirOffsetsAndActions) {
  VideoConfig config = Pixels();
  config.mutable_input()->set_goals(64);
  config.mutable_input()->set_mirror(true);
  const WindowDataset windows =
      WindowDataset::ForTraining({Counting(0, 4), Counting(100, 18)}, config, 1);
  EXPECT_EQ(windows.size(), 14);
  EXPECT_THAT(windows.ShortClips(), testing::ElementsAre("0"));
  const Batch batch = LoadAll(windows);
  const torch::Tensor offsets = batch["offsets"];
  EXPECT_THAT(Levels(batch["context"], 0),
              TensorEq(100 + torch::arange(14).unsqueeze(1) + torch::arange(4)));
  EXPECT_THAT(Levels(batch["goals"], 0),
              TensorEq(Levels(batch["context"], 0).slice(1, 3) + offsets));
  EXPECT_EQ(Seen(batch).size(), 18);
  const torch::Tensor side = torch::where(Levels(batch["goals"], 1) == 0, 1, -1);
  EXPECT_EQ(side.min().item<int>(), -side.max().item<int>());
  EXPECT_THAT(
      batch["actions"],
      TensorNear(torch::stack({(offsets - 1.25) / 3.75, side * offsets / 2, 0 * offsets}, 2),
                 1e-6));
  EXPECT_FALSE(LoadAll(windows, /*epoch=*/1)["noise"].equal(batch["noise"]));
}

TEST(WindowsTest, ValidationSharesNoFrameWithTraining) {
  const VideoConfig config = Pixels();
  for (const int clips : {1, 8}) {
    std::vector<Clip> all(clips);
    for (int i = 0; i < clips; ++i) all[i] = Counting(28 * i, 28);
    Journal journal(nullptr);
    const SplitClips split = DivideClips(std::vector<Source>(clips), all, config.input(), journal);
    const Batch validation =
        LoadAll(WindowDataset::ForValidation(split.validation, config, {0, 4}));
    std::set<int> held_out = Seen(validation);
    const torch::Tensor shown = validation["shown"].select(4, 0).flatten().contiguous();
    held_out.insert(shown.data_ptr<uint8_t>(), shown.data_ptr<uint8_t>() + shown.numel());
    EXPECT_EQ(held_out.size(), 7 * clips);
    for (const int frame : Seen(LoadAll(WindowDataset::ForTraining(split.training, config, 1)))) {
      EXPECT_FALSE(held_out.contains(frame)) << frame;
    }
  }
}

TEST(WindowsTest, AValidationSampleDependsOnItsNumberAlone) {
  const WindowDataset windows = WindowDataset::ForValidation({Counting(0, 14)}, Pixels(), {0, 4});
  const Batch all = LoadAll(windows);
  EXPECT_THAT(all["timesteps"].flatten(),
              TensorEq(torch::tensor({62, 187, 312, 437, 562, 687, 812, 937, 62, 187})));
  const Batch one = windows.Load({.samples = {7}}).value();
  for (const auto& [name, tensor] : one.tensors) {
    EXPECT_THAT(tensor[0], TensorEq(all[name][7])) << name;
  }
}

}  // namespace
}  // namespace trainmark::video
