#include "common/config/config.h"

#include "common/config/example.pb.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using example::General;
using example::Special;
using testing::ElementsAre;
using testing::HasSubstr;

Config Example(const std::string& text = "") {
  Config config({General::descriptor(), Special::descriptor()});
  EXPECT_THAT(config.MergeText(text, "preset"), IsOk());
  return config;
}

TEST(ConfigTest, OverridesReachBothParts) {
  Config config = Example("batch_size: 4 model { blocks: [1, 1] }");
  for (const char* assignment : {"mode=exact", "note=a=\"b\" é", "model.blocks=3, 4"}) {
    ASSERT_THAT(config.Override(assignment), IsOk());
  }
  EXPECT_EQ(config.Get<General>().batch_size(), 4);
  EXPECT_EQ(config.Get<General>().mode(), General::exact);
  EXPECT_EQ(config.Get<General>().note(), "a=\"b\" é");
  EXPECT_THAT(config.Get<Special>().model().blocks(), ElementsAre(3, 4));
}

TEST(ConfigTest, NamesNeedNoQuotesAndArePrintedWithout) {
  Config config = Example("on: [a, \"b\"]  # on: [x]\nnote: 'on: [y]' model { on: true } on: c");
  EXPECT_THAT(config.Get<General>().on(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(config.Get<General>().note(), "on: [y]");
  EXPECT_THAT(config.ToText(), HasSubstr("on: [a, b, c]"));
  EXPECT_THAT(config.MergeText("on: [a]\n\nnot_a_key: 1", "preset").message(), HasSubstr("line 3"));
  ASSERT_THAT(config.Override("on=d, e"), IsOk());
  EXPECT_THAT(config.Get<General>().on(), ElementsAre("d", "e"));
  EXPECT_THAT(config.Override("on=d e").message(), HasSubstr("expected a name"));
}

TEST(ConfigTest, ACopyChangesAlone) {
  const Config original = Example("batch_size: 4");
  Config copy = original;
  EXPECT_EQ(copy.ToText(), original.ToText());
  ASSERT_THAT(copy.Override("batch_size=8"), IsOk());
  EXPECT_EQ(original.Get<General>().batch_size(), 4);
}

TEST(ConfigTest, MistakesAreNamedWithAdvice) {
  Config config = Example();
  EXPECT_THAT(config.Override("batch_sise=1"), IsBadInputNaming("batch_sise", "'batch_size'"));
  EXPECT_THAT(config.Override("blocks=1"), IsBadInputNaming("model.blocks"));
  EXPECT_THAT(config.Override("model=1"), IsBadInputNaming("model.epsilon"));
  EXPECT_THAT(config.Override("mode.x=1"), IsBadInputNaming("mode.x"));
  EXPECT_THAT(config.Override("mode=slow"), IsBadInputNaming("slow", "fast, exact"));
  EXPECT_THAT(config.Override("batch_size=1.5"), IsBadInputNaming("batch_size", "whole number"));
  EXPECT_THAT(config.Override("batch_size="), IsBadInputNaming("batch_size", "missing"));
  EXPECT_THAT(config.Override("batch_size=010"), IsBadInputNaming("leading zero"));
  EXPECT_THAT(config.MergeText("\nbach: 1", "my.txt"), IsBadInputNaming("my.txt, line 2", "bach"));
  EXPECT_THAT(config.MergeText("mode: fast mode: exact", ""), IsBadInputNaming("multiple times"));
}

TEST(ConfigTest, NumbersMustBeFiniteAndInBounds) {
  EXPECT_THAT(Example("batch_size: 1").Validate(), IsOk());
  EXPECT_THAT(Example("batch_size: 0").Validate(), IsBadInputNaming("batch_size", "at least 1"));
  EXPECT_THAT(Example("model { blocks: [1, 101] }").Validate(), IsBadInputNaming("model.blocks"));
  EXPECT_THAT(Example("model { epsilon: nan }").Validate(), IsBadInputNaming("model.epsilon"));
}

TEST(ConfigTest, PrintedTextHoldsTheDefaultsAndReadsBack) {
  const Config config = Example(R"(note: "two\nlines" model { blocks: [3, 4] })");
  EXPECT_THAT(config.ToText(), HasSubstr("epsilon: 1e-07"));
  EXPECT_THAT(config.ToDescribedText(), HasSubstr("# Samples per step.\nbatch_size: 8"));
  EXPECT_EQ(Example(config.ToDescribedText()).ToText(), config.ToText());
}

TEST(ConfigTest, ChangesAreFilteredByRole) {
  const Config before = Example("mode: fast");
  const Config after = Example("batch_size: 2 note: 'x' model { epsilon: 1 }");
  EXPECT_THAT(after.ChangesFrom(before, Key::RECIPE), ElementsAre("model.epsilon: 1e-07 -> 1"));
  EXPECT_THAT(
      after.ChangesFrom(before, Key::OPERATIONAL),
      ElementsAre("batch_size: 8 -> 2", "model.epsilon: 1e-07 -> 1", "note: not set -> \"x\""));
}

}  // namespace
}  // namespace trainmark
