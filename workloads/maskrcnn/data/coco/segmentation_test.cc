#include "workloads/maskrcnn/data/coco/segmentation.h"

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/maskrcnn/data/coco/annotations.h"

namespace trainmark::coco {
namespace {

void ExpectTheMasksOfPycocotools(const Path& file) {
  const TensorFile oracle = RunOracle({file});
  const std::vector<std::string> runs = absl::StrSplit(oracle.texts.at("runs"), '\n');
  const Annotations annotations = ReadAnnotations(file).value();
  size_t i = 0;
  for (const AnnotatedImage& image : annotations.images) {
    for (const Object& object : image.objects) {
      const Mask mask = image.MaskOf(object.segmentation);
      ASSERT_EQ(mask.ToText(), runs.at(i)) << "object " << i;
      EXPECT_EQ(Mask::FromText(image.height, image.width, runs[i]).value().ToText(), runs[i]);
      EXPECT_EQ(mask.Area(), oracle.tensors.at("areas")[i].item<int64_t>());
      const double* bounds = oracle.tensors.at("bounds").const_data_ptr<double>() + 4 * i++;
      EXPECT_THAT(mask.Bounds(), testing::FieldsAre(bounds[0], bounds[1], bounds[2], bounds[3]));
    }
  }
  EXPECT_EQ(i, runs.size());
}

TEST(SegmentationTest, AwkwardPolygonsGiveTheMasksOfPycocotools) {
  const TemporaryFolder folder;
  ExpectTheMasksOfPycocotools(folder.path() / "made-up.json");
}

TEST(SegmentationTest, CocosOwnGiveTheMasksOfPycocotools) {
  if (SampleData().empty()) GTEST_SKIP() << "TRAINMARK_SAMPLE_DATA is not set";
  ExpectTheMasksOfPycocotools(SampleData() / "coco-eval/instances_val2014_100.json");
  ExpectTheMasksOfPycocotools(SampleData() / "coco-mini/annotations/instances_train2017.json");
}

TEST(SegmentationTest, RunsThatDoNotFillTheImageAreRefused) {
  EXPECT_THAT(Mask::FromRuns(2, 3, {1, 2}), IsBadInputNaming("cover 3 of 3x2"));
  EXPECT_THAT(Mask::FromRuns(2, 3, {1, 6}), IsBadInputNaming("a run of 6"));
  EXPECT_THAT(Mask::FromRuns(2, 3, {7, -1}), IsBadInputNaming("a run of 7"));
  EXPECT_THAT(Mask::FromText(2, 3, "1 2"), IsBadInputNaming("compressed"));
  EXPECT_THAT(Mask::FromText(2, 3, std::string(20, 'o')), IsBadInputNaming("compressed"));
}

}  // namespace
}  // namespace trainmark::coco
