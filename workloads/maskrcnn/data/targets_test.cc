#include "workloads/maskrcnn/data/targets.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/testing/oracle.h"
#include "common/testing/temporary_folder.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/maskrcnn/data/batcher.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/kernels/versions.h"

namespace trainmark::maskrcnn {
namespace {

using testing::FieldsAre;

// boxes: one for each object of the image.
torch::Tensor TargetsIn(const torch::Tensor& boxes, const coco::AnnotatedImage& image,
                        const InputTransform& transform, MaskHeadConfig::Targets kind, int side) {
  MaskRcnnConfig config;
  config.mutable_model()->mutable_backbone()->add_blocks(1);
  config.mutable_model()->mutable_mask_head()->set_targets(kind);
  Scene scene = {0, Image(transform.original), transform,
                 TargetsOf(image, transform, config.model())};
  std::fill_n(scene.image.row(0), scene.image.row_bytes() * image.height, 0);
  const Batch batch = MakeBatch(
      {&scene, 1}, config, Labels::Create({{{1}, ""}}, config.model()).value(), Shapes::kTight);
  const torch::Tensor objects = torch::arange(boxes.size(0));
  return MaskTargets({batch["edges"], batch["starts"]}, boxes, torch::zeros_like(objects), objects,
                     side,
                     kind == MaskHeadConfig::polygons ? MaskRule::kRasterize : MaskRule::kAverage);
}

TEST(TargetsTest, MasksAreThoseOfEachReference) {
  const TemporaryFolder folder;
  const TensorFile oracle = RunOracle({folder.path() / "objects.json"});
  const coco::AnnotatedImage image =
      coco::ReadAnnotations(folder.path() / "objects.json").value().images[0];
  ForEachVersion([&](torch::Device /*cpu*/) {
    for (const int mirrored : {0, 1}) {
      const InputTransform transform = {{90, 70}, {150, 116}, mirrored == 1};
      const torch::Tensor boxes = oracle.tensors.at("boxes").clone();
      EXPECT_THAT(TargetsIn(boxes, image, transform, MaskHeadConfig::polygons, 28),
                  TensorEq(oracle.tensors.at(absl::StrCat("polygons", mirrored))));
      EXPECT_THAT(TargetsIn(boxes, image, transform, MaskHeadConfig::bitmaps, 28),
                  TensorNear(oracle.tensors.at(absl::StrCat("bitmaps", mirrored)), 1e-5));
    }
  });
}

TEST(TargetsTest, RunsServeAsPolygonsToo) {
  // A ring: 4x4 pixels but for the middle four.
  const coco::Mask ring(4, 4, {0, 5, 7, 9, 11, 16});
  const coco::Object object = {1, {0, 0, 4, 4}, 12, false, {{}, ring.ToText(), 4, 4}};
  const torch::Tensor expected = torch::ones({1, 8, 8});
  expected.slice(1, 2, 6).slice(2, 2, 6).zero_();
  EXPECT_THAT(TargetsIn(torch::tensor({{0.0f, 0.0f, 4.0f, 4.0f}}), {{1}, "", 4, 4, {object}},
                        {{4, 4}, {4, 4}}, MaskHeadConfig::polygons, 8),
              TensorEq(expected));
}

TEST(TargetsTest, SizesAreThoseOfTheReference) {
  const InputConfig config;
  EXPECT_THAT(ScaledSize({640, 480}, config), FieldsAre(1066, 800));
  EXPECT_THAT(ScaledSize({427, 640}, config), FieldsAre(800, 1199));
  EXPECT_THAT(ScaledSize({640, 300}, config), FieldsAre(1333, 625));
  EXPECT_THAT(ScaledSize({9000, 1}, config), FieldsAre(1333, 1));
}

TEST(TargetsTest, DetectronsBoxesEndOnTheirLastPixel) {
  const coco::AnnotatedImage image = {.width = 100,
                                      .height = 50,
                                      .objects = {{1, {10, 20, 30, 40}},
                                                  {1, {10, 20, 30, 10}, 0, /*crowd=*/true},
                                                  {1, {10, 20, 1, 10}},
                                                  {1, {200, 20, 30, 10}}}};
  const auto boxes = [&](ModelConfig::Geometry geometry, bool mirrored) {
    ModelConfig config;
    config.set_geometry(geometry);
    return TargetsOf(image, {{100, 50}, {200, 100}, mirrored}, config);
  };
  ASSERT_EQ(boxes(ModelConfig::detectron, false).size(), 1);
  EXPECT_THAT(boxes(ModelConfig::detectron, false)[0].box, FieldsAre(20, 40, 78, 98));
  EXPECT_THAT(boxes(ModelConfig::detectron, true)[0].box, FieldsAre(121, 40, 179, 98));
  ASSERT_EQ(boxes(ModelConfig::torchvision, true).size(), 2);
  EXPECT_THAT(boxes(ModelConfig::torchvision, true)[0].box, FieldsAre(120, 40, 180, 100));
}

}  // namespace
}  // namespace trainmark::maskrcnn
