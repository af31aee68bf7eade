#include "common/checkpoint/collection.h"

#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using ::testing::ElementsAre;

class CollectionTest : public testing::Test {
 protected:
  CollectionTest() {
    for (int step = 1; step <= 7; ++step) folder_.Write(CheckpointName(step) + "/file", "");
  }

  std::vector<int64_t> Steps() const {
    std::vector<int64_t> steps;
    const auto checkpoints = ListCheckpoints(folder_.path());
    for (const auto& [step, folder] : checkpoints.value()) steps.push_back(step);
    return steps;
  }

  const TemporaryFolder folder_;
};

TEST_F(CollectionTest, KeepsTheLatestAndWhateverIsLinked) {
  std::filesystem::create_symlink(folder_.path() / "step-00000001/", folder_.path() / "mine");
  ASSERT_THAT(TidyCheckpoints(folder_.path(), {{{"best", 3}}, 2, 4}), IsOk());
  EXPECT_THAT(Steps(), ElementsAre(7, 6, 4, 3, 1));
  ASSERT_THAT(TidyCheckpoints(folder_.path(), {{{"best", 6}}, 1, {}}), IsOk());
  EXPECT_THAT(Steps(), ElementsAre(7, 6, 1));
  EXPECT_EQ(read_symlink(folder_.path() / "best"), "step-00000006");
}

TEST_F(CollectionTest, WithoutALimitAllStay) {
  ASSERT_THAT(TidyCheckpoints(folder_.path(), {.links = {{"latest", 7}}}), IsOk());
  EXPECT_EQ(Steps().size(), 7);
}

TEST_F(CollectionTest, AFolderInPlaceOfALinkIsKept) {
  folder_.Write("latest/file", "");
  ASSERT_THAT(TidyCheckpoints(folder_.path(), {.links = {{"latest", 7}}}), IsOk());
  EXPECT_TRUE(is_symlink(folder_.path() / "latest"));
  EXPECT_TRUE(Exists(folder_.path() / "latest.copy/file"));
}

TEST_F(CollectionTest, DamagedOnesAreKeptButDoNotCount) {
  ASSERT_THAT(SetAsideCheckpointsAfter(folder_.path(), 5), IsOk());
  ASSERT_THAT(TidyCheckpoints(folder_.path(), {.keep_latest = 2}), IsOk());
  EXPECT_THAT(Steps(), ElementsAre(5, 4));
  EXPECT_TRUE(Exists(folder_.path() / "step-00000007.damaged/file"));
}

}  // namespace
}  // namespace trainmark
