#include "common/base/file_lock.h"

#include <memory>

#include "common/base/files.h"
#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(FileLockTest, ExcludesOthersUntilItIsDestroyed) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "lock";
  std::unique_ptr<FileLock> held = FileLock::Try(path).value();
  ASSERT_NE(held, nullptr);
  EXPECT_EQ(FileLock::Try(path).value(), nullptr);
  EXPECT_NE(FileLock::Await(path, [&] { held.reset(); }).value(), nullptr);
}

}  // namespace
}  // namespace trainmark
