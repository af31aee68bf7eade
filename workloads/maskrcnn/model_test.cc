#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/device/fast_path.h"
#include "common/device/fast_path.pb.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "common/testing/tensor_matchers.h"
#include "common/train/run/request.h"
#include "common/train/run/resolve.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/maskrcnn/data/dataset.h"
#include "workloads/maskrcnn/data/generated.h"
#include "workloads/maskrcnn/eval/placed_detections.h"
#include "workloads/maskrcnn/model/model.h"
#include "workloads/maskrcnn/workload.h"

namespace trainmark::maskrcnn {
namespace {

using NamedTensors = std::map<std::string, torch::Tensor>;

MaskRcnnConfig ConfigOf(const std::string& preset, const std::vector<std::string>& overrides) {
  return ResolveConfig(Definition(), {.preset = preset, .seed = 1, .overrides = overrides})
      .value()
      .Get<MaskRcnnConfig>();
}

Batch BatchOf(Split split, const std::vector<int64_t>& indices, MaskRcnnConfig config,
              Shapes shapes) {
  config.mutable_input()->set_mirror(false);
  config.mutable_input()->set_keep_empty_images(true);
  const Labels labels = Labels::Create(split.annotations.categories, config.model()).value();
  return DetectionDataset(std::make_shared<Split>(std::move(split)), config, labels,
                          {shapes, RandomKey(0, "")})
      .Load({.samples = indices})
      .value();
}

// The losses, and the gradient of each parameter that has one.
NamedTensors LossesAndGradients(MaskRcnn& model, const Batch& batch, BoxSampler sample) {
  model.zero_grad();
  NamedTensors results = model.Losses(batch, sample);
  torch::Tensor total = torch::zeros({});
  for (const auto& [name, loss] : results) total = total + loss;
  total.backward();
  for (const auto& parameter : model.named_parameters()) {
    if (parameter->requires_grad()) results[parameter.key()] = parameter->grad().clone();
  }
  return results;
}

class TorchvisionTest : public testing::Test {
 protected:
  void SetUp() override {
    if (SampleData().empty()) GTEST_SKIP() << "TRAINMARK_SAMPLE_DATA is not set";
    ChooseKernels(KernelChoice::kAll);
    static const TensorFile file = RunOracle({SampleData() / "coco-mini"});
    oracle_ = file.tensors;
    State state;
    state.Add(model_);
    StoredState stored;
    stored.Add(file);
    for (const auto& [name, entry] : state.tensors()) {
      if (name.ends_with("tracked")) stored.Add({.tensors = {{"start/" + name, entry.value}}});
    }
    ASSERT_THAT(stored.UnderPrefix("start/").Restore(state), IsOk());

    const TemporaryFolder cache;
    Journal journal(nullptr);
    Split split =
        OpenSplit(SampleData() / "coco-mini", /*training=*/true, {}, {cache.path(), journal})
            .value();
    std::vector<int64_t> indices(2);
    for (const int i : {0, 1}) {
      indices[i] = split.annotations.ImageIndex({oracle_["ids"][i].item<int64_t>()}).value();
    }
    batch_ = BatchOf(std::move(split), indices, config_, Shapes::kTight);
    // The two JPEG decoders may differ by a level.
    const torch::Tensor pixels = batch_["pixels"].slice(1, 0, 427);
    EXPECT_THAT(pixels, TensorNear(oracle_["pixels"], 0.01));
    pixels.copy_(oracle_["pixels"]);
  }

  // Returns the boxes that torchvision sampled, with the positives first. Each of torchvision's
  // proposals must be among `candidates`.
  torch::Tensor Choose(Stage stage, const torch::Tensor& candidates, const torch::Tensor& matches) {
    if (stage == Stage::kAnchors) return oracle_["anchors"];
    const auto [distance, indices] =
        (oracle_["proposals"].unsqueeze(2) - candidates.unsqueeze(1)).abs().amax(3).min(2);
    EXPECT_LT(distance.max().item<double>(), 0.01);
    return indices.gather(1, matches.gather(1, indices).argsort(1, /*descending=*/true));
  }

  const MaskRcnnConfig config_ = ConfigOf(
      "torchvision",
      {"input.min_size=427", "input.max_size=640", "model.rpn.training_candidates=200",
       "model.rpn.training_proposals=150", "model.rpn.test_candidates=200",
       "model.rpn.test_proposals=100", "model.box_head.samples=48", "model.detections.most=20"});
  MaskRcnn model_{config_, 1, torch::kCPU};
  NamedTensors oracle_;
  Batch batch_;
};

TEST_F(TorchvisionTest, LossesAndGradientsMatch) {
  NamedTensors results =
      LossesAndGradients(model_, batch_,
                         [&](Stage stage, const auto& candidates, const auto& matches,
                             Quota /*quota*/) { return Choose(stage, candidates, matches); });
  EXPECT_GT(results.extract(kPositiveRois).mapped().item<double>(), 3);
  // Rounding flips a few of some hundred million ReLUs, so the gradients get a wider tolerance.
  for (const auto& [name, value] : results) {
    ASSERT_TRUE(oracle_.contains(name)) << name << " is frozen in torchvision";
    EXPECT_THAT(value, TensorNear(oracle_[name], name.starts_with("loss") ? 1e-5 : 5e-3)) << name;
  }
  EXPECT_EQ(results.size(), 5 + 84);
}

TEST_F(TorchvisionTest, DetectionsMatch) {
  const torch::NoGradGuard no_grad;
  const Detections detections = model_.Detect(batch_);
  const int64_t count = oracle_["labels"].size(0);
  ASSERT_GT(count, 20);
  ASSERT_EQ(detections.labels.size(0), count);
  EXPECT_THAT(detections.labels, TensorEq(oracle_["labels"]));
  EXPECT_THAT(detections.scores, TensorNear(oracle_["scores"], 1e-4));
  EXPECT_THAT(detections.boxes, TensorNear(oracle_["boxes"], 1e-5));

  const torch::Tensor masks = torch::zeros({count, 640, 427}, torch::kBool);
  for (int i = 0; const PlacedDetection& detection :
                  PlaceOnImages(detections, batch_, Geometry(ModelConfig::torchvision))) {
    bool* pixels = masks[i++].data_ptr<bool>();
    detection.mask.ForEachColumnRun([&](int x, int top, int bottom) {
      std::fill(pixels + x * 427 + top, pixels + x * 427 + bottom, true);
    });
  }
  const auto set = oracle_["masks"].sum().item<int64_t>();
  EXPECT_GT(set, 10'000);
  EXPECT_LT((masks.transpose(1, 2) != oracle_["masks"]).sum().item<int64_t>(), set / 1000);
}

torch::Tensor AtRandom(Stage stage, const torch::Tensor& /*candidates*/,
                       const torch::Tensor& matches, Quota quota) {
  const torch::Tensor one = torch::ones({}, torch::kLong);
  return Sample(matches, quota,
                {one, one, torch::arange(matches.size(0)), static_cast<uint32_t>(stage)});
}

TEST(ModelTest, PaddedAndDroppedRowsGiveTheSameLosses) {
  for (const std::string targets : {"polygons", "bitmaps"}) {
    // More samples than there are boxes, so that every list has padding.
    const MaskRcnnConfig config =
        ConfigOf("tiny", {"model.mask_head.targets=" + targets, "model.box_head.samples=64",
                          "model.rpn.samples=600"});
    MaskRcnn model(config, 1, torch::kCPU);
    const auto results = [&](Shapes shapes) {
      Split split = GenerateSplit("test", 3, config);
      split.annotations.images[1].objects.clear();
      return LossesAndGradients(model, BatchOf(std::move(split), {0, 1, 2}, config, shapes),
                                AtRandom);
    };
    FastPathsConfig paths;
    ChooseKernels(KernelChoice::kReference, paths);
    const NamedTensors dropped = results(Shapes::kTight);
    paths.set_emulate_gpu(true);
    ChooseKernels(KernelChoice::kReference, paths);
    for (const auto& [name, value] : results(Shapes::kFixed)) {
      EXPECT_GT(value.abs().max().item<double>(), 0) << name;
      EXPECT_THAT(value, TensorNear(dropped.at(name), 1e-4)) << name;
    }
  }
}

TEST(ModelTest, ImagesWithoutObjectsTeachOnlyTheBackground) {
  ChooseKernels(KernelChoice::kAll);
  const MaskRcnnConfig config = ConfigOf("tiny", {});
  MaskRcnn model(config, 1, torch::kCPU);
  Split split = GenerateSplit("test", 2, config);
  for (coco::AnnotatedImage& image : split.annotations.images) image.objects.clear();
  const NamedTensors results =
      LossesAndGradients(model, BatchOf(split, {0, 1}, config, Shapes::kTight), AtRandom);
  for (const auto& [name, value] : results)
    EXPECT_TRUE(value.isfinite().all().item<bool>()) << name;
  for (const char* name : {"loss_rpn_box_reg", "loss_box_reg", "loss_mask", kPositiveRois}) {
    EXPECT_EQ(results.at(name).item<double>(), 0) << name;
  }
  EXPECT_NEAR(results.at("loss_objectness").item<double>(), std::log(2), 0.05);
}

}  // namespace
}  // namespace trainmark::maskrcnn
