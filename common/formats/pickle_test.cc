#include "common/formats/pickle.h"

#include "common/base/random.h"
#include "common/testing/status_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using std::string_view_literals::operator""sv;

// pickle.dumps({"a": [-2, 2**40, "a"], "b": os.system}, 2), with a call of the last added.
constexpr std::string_view kExample =
    "\x80\x02}q\x00(X\x01\x00\x00\x00"
    "aq\x01]q\x02(J\xfe\xff\xff\xff\x8a\x06\x00\x00\x00\x00\x00\x01h\x01"
    "eX\x01\x00\x00\x00"
    "bq\x03"
    "cposix\nsystem\nq\x04h\x01\x85Ru."sv;

absl::StatusOr<Pickle> Parse(std::string_view bytes) { return Pickle::Take(bytes); }

TEST(PickleTest, ACallIsOnlyDescribed) {
  const absl::StatusOr<Pickle> pickle = Parse(kExample);
  ASSERT_THAT(pickle.status(), IsOk());
  const auto entries = pickle->root().Entries();
  ASSERT_EQ(entries.size(), 2);
  const PickleValue& list = *entries[0].second;
  EXPECT_EQ(list[0].integer, -2);
  EXPECT_EQ(list[1].integer, int64_t{1} << 40);
  EXPECT_EQ(list[2].text, "a");
  EXPECT_EQ(entries[1].second->callee(), "posix.system");
  EXPECT_EQ((*entries[1].second->arguments)[0].text, "a");
}

TEST(PickleTest, ReadsAnOrderedDictOfPython2) {
  const auto pickle = Parse(
      "\x80\x02"
      "ccollections\nOrderedDict\n]](U\x01kK\x07"
      "ea\x85R."sv);
  const auto entries = pickle.value().root().Entries();
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].first, "k");
  EXPECT_EQ(entries[0].second->integer, 7);
}

TEST(PickleTest, EveryTruncationIsRefused) {
  for (size_t size = 0; size < kExample.size(); ++size) {
    EXPECT_THAT(Parse(kExample.substr(0, size)).status(), IsBadInputNaming("ends early")) << size;
  }
}

TEST(PickleTest, DamageGivesValuesOrBadInput) {
  RandomStream random(RandomKey(1, "damage"), 0, 0);
  int refused = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string bytes(kExample);
    for (int changes = 0; changes < 2; ++changes) bytes[random.Below(bytes.size())] = random.Bits();
    const absl::StatusOr<Pickle> pickle = Parse(bytes);
    if (pickle.ok()) {
      EXPECT_LE(pickle->root().Entries().size(), pickle->values().size());
    } else {
      ASSERT_THAT(pickle.status(), IsBadInputNaming("damaged pickle"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 10'000);
}

TEST(PickleTest, DeepNestingNeedsNoStackAndTooManyValuesAreRefused) {
  EXPECT_THAT(Parse("N" + std::string(1'000'000, '\x85') + ".").status(), IsOk());
  EXPECT_THAT(Parse(std::string(Pickle::kMaxValues + 1, '(')).status(),
              IsBadInputNaming("more than"));
}

}  // namespace
}  // namespace trainmark
