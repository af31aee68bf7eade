#include "workloads/resnet/data/transform.h"

#include <algorithm>

#include "common/base/files.h"
#include "common/base/random.h"
#include "common/testing/images.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {
namespace {

TEST(TransformTest, EvaluationSeesWhatTorchvisionWouldWithinOneLevel) {
  if (SampleData().empty()) GTEST_SKIP() << "TRAINMARK_SAMPLE_DATA is not set";
  const auto expected = RunOracle({SampleData() / "imagenet-sample/images"}).tensors;
  ASSERT_FALSE(expected.empty());
  const torch::Tensor pixels = torch::empty({224, 224, 3}, torch::kByte);
  for (const auto& [path, theirs] : expected) {
    ASSERT_THAT(Transform(InputConfig(), {})
                    .Apply(*ReadFile(path), /*mirror=*/true, pixels.data_ptr<uint8_t>()),
                IsOk());
    EXPECT_LE(MaxPixelDifference(pixels, theirs), 1) << path;
  }
}

TEST(RandomCropTest, StaysInsideAndCoversItsRangeOfAreas) {
  RandomStream random(RandomKey(1, "test"), 0, 0);
  double least = 1;
  double most = 0;
  for (int i = 0; i < 1000; ++i) {
    const Rectangle crop = RandomCrop({500, 400}, 0.1, random);
    ASSERT_TRUE(crop.left >= 0 && crop.left + crop.width <= 500);
    ASSERT_TRUE(crop.top >= 0 && crop.top + crop.height <= 400);
    ASSERT_THAT(1.0 * crop.width / crop.height,
                testing::AllOf(testing::Gt(0.74), testing::Lt(1.35)));
    least = std::min(least, crop.width * crop.height / 200'000.0);
    most = std::max(most, crop.width * crop.height / 200'000.0);
  }
  EXPECT_NEAR(least, 0.1, 0.01);
  EXPECT_GT(most, 0.9);
}

TEST(RandomCropTest, AStripIsTakenWhole) {
  RandomStream random(RandomKey(1, "test"), 0, 0);
  EXPECT_THAT(RandomCrop({1000, 2}, 0.1, random), testing::FieldsAre(0, 0, 1000, 2));
}

}  // namespace
}  // namespace trainmark::resnet
