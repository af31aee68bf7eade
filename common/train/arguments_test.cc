#include "common/train/arguments.h"

#include <string>
#include <vector>

#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

absl::StatusOr<Arguments> Parse(const std::vector<std::string>& words) {
  return ParseArguments(words);
}

TEST(ArgumentsTest, WordsMayComeInAnyOrder) {
  const Arguments arguments =
      Parse({"a.b=c=d", "--data", "my images", "bench", "--seed=18446744073709551615"}).value();
  EXPECT_EQ(arguments.command, "bench");
  EXPECT_EQ(arguments.data, std::filesystem::current_path() / "my images");
  EXPECT_EQ(arguments.seed, UINT64_MAX);
  EXPECT_THAT(arguments.overrides, testing::ElementsAre("a.b=c=d"));
}

TEST(ArgumentsTest, MistakesAreNamed) {
  EXPECT_THAT(Parse({"trian"}).status(), IsBadInputNaming("trian", "did you mean 'train'"));
  EXPECT_THAT(Parse({"--max-steps=3"}).status(), IsBadInputNaming("did you mean '--max_steps'"));
  EXPECT_THAT(Parse({"--precision=fp32"}).status(), IsBadInputNaming("without dashes"));
  EXPECT_THAT(Parse({"--nproc=0"}).status(), IsBadInputNaming("--nproc=0"));
  EXPECT_THAT(Parse({"--seed=1.5"}).status(), IsBadInputNaming("--seed=1.5"));
  EXPECT_THAT(Parse({"--data", "--resume"}).status(), IsBadInputNaming("--data needs a value"));
  EXPECT_THAT(Parse({"--resume"}).status(), IsBadInputNaming("--out"));
  EXPECT_THAT(Parse({"eval"}).status(), IsBadInputNaming("--weights"));
  EXPECT_THAT(Parse({"bench", "--resume"}).status(),
              IsBadInputNaming("bench does not take --resume"));
}

}  // namespace
}  // namespace trainmark
