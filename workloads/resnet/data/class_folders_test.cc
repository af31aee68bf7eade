#include "workloads/resnet/data/class_folders.h"

#include "common/base/status_macros.h"
#include "common/data/data_cache.h"
#include "common/logging/journal.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/resnet/data/layout.h"
#include "workloads/resnet/data/splits.h"

namespace trainmark::resnet {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;

class ClassFoldersTest : public testing::Test {
 protected:
  ClassFoldersTest() {
    for (const char* name :
         {"train/dog/2.png", "train/dog/more/1.JPEG", "train/cat/no extension"}) {
      data_.Write(name, "");
    }
  }

  absl::StatusOr<ImageList> ListTraining() {
    TM_ASSIGN_OR_RETURN(const auto classes, FindClasses(data_.path(), cache_));
    TM_ASSIGN_OR_RETURN(const DataLayout layout, FindLayout(data_.path()));
    TM_ASSIGN_OR_RETURN(ClassedImages images, ListSplit(layout, layout.training, cache_));
    return AssignLabels(std::move(images), classes);
  }

  Journal silent_{nullptr};
  const DataCache cache_ = {{}, silent_};
  TemporaryFolder data_;
};

TEST_F(ClassFoldersTest, ClassesAreSortedAndClutterIsSkipped) {
  for (const char* name :
       {"train/.DS_Store", "train/Thumbs.db", "train/dog/._2.png", "train/dog/THUMBS.DB",
        "train/__MACOSX/x", "train/cat/boxes.txt", "train/cat/Icon\r"}) {
    data_.Write(name, "");
  }
  const ImageList list = ListTraining().value();
  const auto named = [](const char* name) { return Field(&ImageFile::name, EndsWith(name)); };
  EXPECT_THAT(list.files, ElementsAre(named("no extension"), named("2.png"), named("1.JPEG")));
  EXPECT_THAT(list.labels, ElementsAre(0, 1, 1));
}

TEST_F(ClassFoldersTest, AFolderNamedLikeClutterIsAClass) {
  data_.Write("train/dr.md/1.png", "");
  EXPECT_THAT(FindClasses(data_.path(), cache_).value(), ElementsAre("cat", "dog", "dr.md"));
}

TEST_F(ClassFoldersTest, TheTestSplitValidatesOnlyIfNoOtherDoes) {
  data_.Write("test/cat/1.png", "");
  EXPECT_THAT(FindLayout(data_.path())->validation, ElementsAre(data_.path() / "test"));
  data_.Write("valid/cat/1.png", "");
  EXPECT_THAT(FindLayout(data_.path())->validation, ElementsAre(data_.path() / "valid"));
}

TEST_F(ClassFoldersTest, AClassListSetsTheOrderHoweverItWasSaved) {
  data_.Write("classes.txt", "\xEF\xBB\xBF dog \r\n\r\nabsent\r\ncat");
  EXPECT_THAT(ListTraining()->labels, ElementsAre(2, 0, 0));
}

TEST_F(ClassFoldersTest, LetterCaseChangesNeitherTheSplitsNorTheClasses) {
  const TemporaryFolder data;
  for (const char* file : {"TRAIN/a/1.png", "Val/a/1.png", "test/a/1.png"}) data.Write(file, "");
  data.Write("Classes.TXT", "b\na");
  EXPECT_THAT(FindLayout(data.path())->training, ElementsAre(data.path() / "TRAIN"));
  EXPECT_THAT(FindLayout(data.path())->validation, ElementsAre(data.path() / "Val"));
  EXPECT_THAT(FindClasses(data.path(), cache_), IsOkAndHolds(ElementsAre("b", "a")));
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
  data_.Write("train/bird/1.png", "");
  data_.Write("train/loose.jpg", "");
  EXPECT_THAT(ListTraining().status(), IsBadInputNaming("loose.jpg has no class"));
}

}  // namespace
}  // namespace trainmark::resnet
