#include "workloads/resnet/data/class_folders.h"

#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::resnet {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class ClassFoldersTest : public testing::Test {
 protected:
  ClassFoldersTest() {
    for (const char* name :
         {"train/dog/2.png", "train/dog/more/1.JPEG", "train/cat/no extension"}) {
      data_.Write(name, "");
    }
  }

  absl::StatusOr<ImageList> ListTraining() const {
    const auto classes = FindClasses(data_.path());
    return classes.ok() ? ListSplit(data_.path() / "train", *classes) : classes.status();
  }

  TemporaryFolder data_;
};

TEST_F(ClassFoldersTest, ClassesAreSortedAndClutterIsSkipped) {
  for (const char* name :
       {"train/.DS_Store", "train/Thumbs.db", "train/dog/._2.png", "train/dog/THUMBS.DB",
        "train/__MACOSX/x", "train/cat/boxes.txt", "train/cat/Icon\r"}) {
    data_.Write(name, "");
  }
  const ImageList list = ListTraining().value();
  EXPECT_THAT(list.files,
              ElementsAre(EndsWith("no extension"), EndsWith("2.png"), EndsWith("1.JPEG")));
  EXPECT_THAT(list.labels, ElementsAre(0, 1, 1));
}

TEST_F(ClassFoldersTest, AFolderNamedLikeClutterIsAClass) {
  data_.Write("train/dr.md/1.png", "");
  EXPECT_THAT(FindClasses(data_.path()).value(), ElementsAre("cat", "dog", "dr.md"));
}

TEST_F(ClassFoldersTest, TheTestSplitValidatesOnlyIfNoOtherDoes) {
  data_.Write("test/cat/1.png", "");
  EXPECT_EQ(ValidationFolder(data_.path()).value(), data_.path() / "test");
  data_.Write("valid/cat/1.png", "");
  EXPECT_EQ(ValidationFolder(data_.path()).value(), data_.path() / "valid");
}

TEST_F(ClassFoldersTest, AClassListSetsTheOrderHoweverItWasSaved) {
  data_.Write("classes.txt", "\xEF\xBB\xBF dog \r\n\r\nabsent\r\ncat");
  EXPECT_THAT(ListTraining()->labels, ElementsAre(2, 0, 0));
}

TEST(LetterCaseTest, ChangesNeitherTheSplitsNorTheClasses) {
  const TemporaryFolder data;
  for (const char* file : {"TRAIN/a/1.png", "Val/a/1.png", "test/a/1.png"}) data.Write(file, "");
  data.Write("Classes.TXT", "b\na");
  EXPECT_THAT(TrainingFolder(data.path()), IsOkAndHolds(data.path() / "TRAIN"));
  EXPECT_THAT(ValidationFolder(data.path()), IsOkAndHolds(data.path() / "Val"));
  EXPECT_THAT(FindClasses(data.path()), IsOkAndHolds(ElementsAre("b", "a")));
}

TEST_F(ClassFoldersTest, MistakesInTheClassListAreNamed) {
  data_.Write("classes.txt", "\n");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("classes.txt lists no classes"));
  data_.Write("classes.txt", "cat\ndog\ncat\n");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("'cat' twice"));
  data_.Write("classes.txt", "cat\nDog\n");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("train/dog", "'Dog'"));
}

TEST_F(ClassFoldersTest, AnEmptyClassAndALooseImageAreNamed) {
  data_.Write("train/bird/.keep", "");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("train/bird holds no images"));
  data_.Write("train/loose.jpg", "");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("loose.jpg is not a folder"));
}

}  // namespace
}  // namespace trainmark::resnet
