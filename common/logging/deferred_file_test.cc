#include "common/logging/deferred_file.h"

#include <thread>

#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(DeferredFileTest, TheThreadThatFlushesDoesTheWork) {
  const TemporaryFolder folder;
  DeferredFile file(File::Create(folder.path() / "log").value());
  for (const char* record : {"a", "b"}) {
    file.Add([record, adder = std::this_thread::get_id()] {
      return std::this_thread::get_id() == adder ? "on the wrong thread" : record;
    });
  }
  EXPECT_THAT(ReadFile(folder.path() / "log"), IsOkAndHolds(""));
  std::jthread([&] { file.Flush(); }).join();
  file.Flush();
  EXPECT_THAT(ReadFile(folder.path() / "log"), IsOkAndHolds("ab"));
}

TEST(ContinueLogTest, ALineThatWasCutShortIsDropped) {
  const TemporaryFolder folder;
  const Path path = folder.Write("log", "whole\ncut sh");
  ASSERT_THAT(ContinueLog(path).value().Append("next\n"), IsOk());
  EXPECT_THAT(ReadFile(path), IsOkAndHolds("whole\nnext\n"));
}

TEST(DeferredFileTest, AFullDiskIsRemembered) {
  DeferredFile file(File::Create("/dev/full").value());
  file.Add([] { return "a"; });
  file.Flush();
  file.Flush();
  EXPECT_THAT(file.status().message(), testing::HasSubstr("No space left"));
}

}  // namespace
}  // namespace trainmark
