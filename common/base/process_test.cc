#include "common/base/process.h"

#include <chrono>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using std::chrono_literals::operator""s;

TEST(ProcessTest, WordsAndVariablesArriveAsTheyAre) {
  const ProcessResult ending =
      RunProcess({{"sh", "-c", R"(printf %s "$0 $PATH"; echo one >&2; echo two >&2)", "$(a) 'b'"},
                  {{"PATH", "c d"}}},
                 60s)
          .value();
  EXPECT_EQ(ending.failure, "");
  EXPECT_EQ(ending.output, "$(a) 'b' c d");
  EXPECT_EQ(LastOutputLine(ending), "two");
}

TEST(ProcessTest, SaysHowAProgramFailed) {
  EXPECT_EQ(RunProcess({{"sh", "-c", "exit 3"}}, 60s)->failure, "exit code 3");
  EXPECT_THAT(RunProcess({{"sh", "-c", "kill -KILL $$"}}, 60s)->failure,
              testing::StartsWith("died of signal 9"));
  EXPECT_EQ(RunProcess({{"sleep", "600"}}, 1s)->failure, "stopped after 1 s");
  EXPECT_EQ(LastOutputLine(*RunProcess({{"absent"}}, 60s)),
            "cannot start absent: No such file or directory");
}

}  // namespace
}  // namespace trainmark
