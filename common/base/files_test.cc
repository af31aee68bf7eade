#include "common/base/files.h"

#include <sys/stat.h>

#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(FilesTest, AnAtomicWriteReplacesTheFileAndLeavesNothingBeside) {
  const TemporaryFolder folder;
  const Path file = folder.Write("a", "old and longer");
  ASSERT_THAT(WriteFileAtomically(file, "new"), IsOk());
  EXPECT_THAT(ReadFile(file), IsOkAndHolds("new"));
  EXPECT_THAT(ListFolder(folder.path()), IsOkAndHolds(testing::SizeIs(1)));
}

TEST(FilesTest, WhatCannotBeReadIsBadInput) {
  const TemporaryFolder folder;
  EXPECT_THAT(ReadFile(folder.path() / "absent"), IsBadInputNaming("absent", "No such file"));
  EXPECT_THAT(ReadFile(folder.path()), IsBadInputNaming("Is a directory"));
  EXPECT_THAT(ListFolder(folder.path() / "absent"), IsBadInputNaming("absent"));
}

TEST(FilesTest, AFullDiskIsAFailureThatNamesTheFile) {
  EXPECT_THAT(
      File::Create("/dev/full")->Append("x"),
      IsError(absl::StatusCode::kUnavailable, "cannot write /dev/full: No space left on device"));
}

TEST(FilesTest, TextMustBeUtf8) {
  const TemporaryFolder folder;
  EXPECT_THAT(ReadTextFile(folder.Write("marked", "\xEF\xBB\xBFthé")), IsOkAndHolds("thé"));
  EXPECT_THAT(ReadTextFile(folder.Write("latin", "th\xE9")), IsBadInputNaming("latin", "UTF-8"));
}

TEST(FilesTest, AFifoWithoutAWriterIsEmpty) {
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder.path() / "fifo").c_str(), 0600), 0);
  EXPECT_THAT(ReadFile(folder.path() / "fifo"), IsOkAndHolds(""));
}

TEST(FilesTest, ANameIsFoundInAnyCaseUnlessThatIsAmbiguous) {
  const TemporaryFolder folder;
  EXPECT_THAT(ResolveIgnoringCase(folder.path(), "val"), IsOkAndHolds(folder.path() / "val"));
  const Path capital = folder.Write("Val", "");
  EXPECT_THAT(ResolveIgnoringCase(folder.path(), "val"), IsOkAndHolds(capital));
  folder.Write("VAL", "");
  EXPECT_THAT(ResolveIgnoringCase(folder.path(), "val"),
              IsBadInputNaming("/VAL", "/Val", "letter case"));
  const Path exact = folder.Write("val", "");
  EXPECT_THAT(ResolveIgnoringCase(folder.path(), "val"), IsOkAndHolds(exact));
}

TEST(FilesTest, TextHasOneKindOfLineEnd) {
  const TemporaryFolder folder;
  EXPECT_THAT(ReadTextFile(folder.Write("mixed", "a\r\nb\rc\n\r\n")), IsOkAndHolds("a\nb\nc\n\n"));
}

}  // namespace
}  // namespace trainmark
