#include "common/train/commands/command_line.h"

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/status_macros.h"
#include "common/testing/status_matchers.h"
#include "common/train/commands/help.h"
#include "common/train/definition.h"
#include "common/train/run/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

absl::StatusOr<Arguments> Parse(const std::vector<std::string>& words) {
  const WorkloadDefinition workload = {
      .commands = {{.name = "count", .flags = {{"of", "TEXT"}}},
                   {.name = "eval", .flags = {{"of", "TEXT"}, {"out"}}, .required = "of"}}};
  TM_ASSIGN_OR_RETURN(const CommandLine line, ParseCommandLine(workload, words));
  return line.arguments;
}

TEST(CommandLineTest, WordsMayComeInAnyOrder) {
  const Arguments arguments =
      Parse({"a.b=c=d", "--data", "my images", "bench", "--seed=18446744073709551615"}).value();
  EXPECT_EQ(arguments.command, "bench");
  EXPECT_EQ(arguments.data, std::filesystem::current_path() / "my images");
  EXPECT_EQ(arguments.seed, UINT64_MAX);
  EXPECT_THAT(arguments.overrides, testing::ElementsAre("a.b=c=d"));
}

TEST(CommandLineTest, AValueIsTakenAsItIsTyped) {
  for (const std::string value : {"[a,b]", "a=b", "{}", "-1", "a b", "\"a\"", "++"}) {
    EXPECT_EQ(Parse({"count", "--of=first", "--of=" + value})->flags.Text("of"), value);
    EXPECT_EQ(Parse({"count", "--of", value})->flags.Text("of"), value);
  }
}

TEST(CommandLineTest, AWorkloadsOwnFlagSelectsItsFormOfASharedCommand) {
  EXPECT_THAT(Parse({"eval", "--of=x", "--out=y"}).status(), IsOk());
  EXPECT_THAT(Parse({"eval", "--of=x", "--weights=y"}).status(),
              IsBadInputNaming("eval --of does not take --weights"));
  EXPECT_THAT(Parse({"--of=x"}).status(), IsBadInputNaming("train does not take --of"));
}

TEST(CommandLineTest, HelpAsAFlagsValueIsOnlyAValue) {
  EXPECT_TRUE(HelpFor({}, {{"--resume", "help", "a=1"}}));
  EXPECT_FALSE(HelpFor({}, {{"--out", "help", "a=1"}}));
}

TEST(CommandLineTest, ACommandsHelpHasOnlyItsFlags) {
  const std::string help =
      HelpFor({.name = "toy"}, {{"--weights", "train", "export", "-h"}}).value_or("");
  EXPECT_THAT(help, testing::HasSubstr("example:\n  toy export --weights="));
  EXPECT_THAT(help, testing::Not(testing::HasSubstr("--nproc")));
}

TEST(CommandLineTest, EveryCommandAcceptsTheCache) {
  for (const std::string command : {"describe", "count", "probe"})
    EXPECT_THAT(Parse({command, "--cache=x"}).status(), IsOk());
}

TEST(CommandLineTest, AFormatThatIsNotWrittenIsRefused) {
  EXPECT_THAT(Parse({"export", "--weights=w", "--out=m.ONNX"}).status(),
              IsBadInputNaming(".ONNX", ".safetensors"));
  EXPECT_THAT(Parse({"predict", "--weights=w", "--data=d", "--out=p.csv"}).status(),
              IsBadInputNaming(".csv", ".jsonl"));
  EXPECT_THAT(Parse({"export", "--weights=w", "--out=resnet18.a1_in1k"}).status(), IsOk());
}

TEST(CommandLineTest, AnotherTrainersFlagLeadsToTheKey) {
  EXPECT_THAT(Parse({"--lr=0.1"}).status(), IsBadInputNaming("schedule.peak_learning_rate=VALUE"));
  EXPECT_THAT(Parse({"--batch-size", "8"}).status(), IsBadInputNaming("global_batch_size=VALUE"));
}

TEST(CommandLineTest, MistakesAreNamed) {
  EXPECT_THAT(Parse({"trian"}).status(), IsBadInputNaming("trian", "did you mean 'train'"));
  EXPECT_THAT(Parse({"--max-steps=3"}).status(), IsBadInputNaming("did you mean '--max_steps'"));
  EXPECT_THAT(Parse({"--precision=fp32"}).status(), IsBadInputNaming("without dashes"));
  EXPECT_THAT(Parse({"--nproc=0"}).status(), IsBadInputNaming("--nproc=0"));
  EXPECT_THAT(Parse({"--seed=1.5"}).status(), IsBadInputNaming("--seed=1.5"));
  EXPECT_THAT(Parse({"--data", "--resume"}).status(), IsBadInputNaming("--data needs a value"));
  EXPECT_THAT(Parse({"--data=", "a=1"}).status(), IsBadInputNaming("--data needs a value"));
  EXPECT_THAT(Parse({"--resume=no"}).status(), IsBadInputNaming("takes no value"));
  EXPECT_THAT(Parse({"--resume"}).status(), IsBadInputNaming("--out"));
  EXPECT_THAT(Parse({"eval"}).status(), IsBadInputNaming("--weights"));
  EXPECT_THAT(Parse({"bench", "--resume"}).status(),
              IsBadInputNaming("bench does not take --resume"));
}

}  // namespace
}  // namespace trainmark
