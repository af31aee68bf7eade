#include "common/train/qualify/search.h"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "common/train/qualify/consensus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::qualify {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

bool Has(const PathNames& paths, const std::string& path) {
  return std::ranges::count(paths, path) > 0;
}

// Searches five paths. Every trial passes, unless `spoil` changes its result.
Verdict SearchFive(const std::function<void(const PathNames&, int64_t, TrialResult&)>& spoil,
                   int* trials = nullptr) {
  const auto run = [&](const PathNames& paths, int64_t samples) -> absl::StatusOr<TrialResult> {
    if (trials != nullptr) ++*trials;
    TrialResult result = {.passed = paths};
    spoil(paths, samples, result);
    return result;
  };
  return Search({"a", "b", "c", "d", "e"}, /*samples=*/100, run).value();
}

TEST(SearchTest, AFailureThatNamesItsPathCostsOneMoreTrial) {
  int trials = 0;
  const Verdict verdict = SearchFive(
      [](const PathNames& paths, int64_t, TrialResult& result) {
        if (Has(paths, "b")) result.failure = {"b", "hang", "stuck"};
      },
      &trials);
  EXPECT_THAT(verdict, FieldsAre(ElementsAre("a", "c", "d", "e"),
                                 ElementsAre(FieldsAre("b", "hang", "stuck")), 100));
  EXPECT_EQ(trials, 2);
}

TEST(SearchTest, OfTwoThatFailOnlyTogetherTheLaterGoes) {
  const Verdict verdict = SearchFive([](const PathNames& paths, int64_t, TrialResult& result) {
    if (Has(paths, "b") && Has(paths, "d")) result.failure = {"", "wrong", "differs"};
  });
  EXPECT_THAT(verdict.passed, ElementsAre("a", "b", "c", "e"));
  EXPECT_THAT(verdict.rejected, ElementsAre(FieldsAre("d", "wrong", "differs")));
}

TEST(SearchTest, TheBatchIsHalvedUntilItFits) {
  const Verdict verdict = SearchFive([](const PathNames&, int64_t samples, TrialResult& result) {
    if (samples > 30) result = {.failure = Rejection{"a", "crash", ""}, .out_of_memory = true};
  });
  EXPECT_THAT(verdict, FieldsAre(testing::SizeIs(5), IsEmpty(), 25));
}

TEST(SearchTest, NoPathIsBlamedIfTheReferencesFailToo) {
  const Verdict verdict = SearchFive([](const PathNames&, int64_t, TrialResult& result) {
    result.failure = {"", "crash", "Xid"};
  });
  EXPECT_THAT(verdict,
              FieldsAre(IsEmpty(), ElementsAre(FieldsAre(kReferences, "crash", "Xid")), 100));
}

TEST(VerdictTest, OnlyAClearLossOfTimeCounts) {
  EXPECT_TRUE(IsClearlySlower(0.030, 0.020));
  EXPECT_FALSE(IsClearlySlower(0.022, 0.020));
  EXPECT_FALSE(IsClearlySlower(0.0003, 0.0001));
}

TEST(ConsensusTest, APathMustPassOnEveryRank) {
  const std::vector<Verdict> verdicts = {
      {{"b", "a"}}, {{"a"}, {Slower("b", 0.03, 0.02)}}, {{"a", "b"}}};
  const Consensus consensus(verdicts);
  EXPECT_THAT(consensus.passed, ElementsAre("a"));
  EXPECT_THAT(consensus.Describe(),
              ElementsAre(HasSubstr("b is off, since it was slower on rank 1")));
}

}  // namespace
}  // namespace trainmark::qualify
