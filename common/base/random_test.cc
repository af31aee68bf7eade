#include "common/base/random.h"

#include <cmath>
#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;

// The known answers that Random123 publishes for Philox4x32-10.
TEST(PhiloxTest, GivesThePublishedAnswers) {
  EXPECT_THAT(Philox({0, 0, 0, 0}, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(Philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

TEST(RandomStreamTest, EveryPartOfTheKeyMatters) {
  const auto draw = [](uint64_t seed, const char* purpose, int64_t round, int64_t sample) {
    return RandomStream(RandomKey(seed, purpose), round, sample).Bits();
  };
  EXPECT_EQ(draw(1, "crop", 2, 3), draw(1, "crop", 2, 3));
  const std::set draws = {draw(1, "crop", 2, 3), draw(1 + (1ULL << 40), "crop", 2, 3),
                          draw(1, "flip", 2, 3), draw(1, "crop", 3, 2),
                          draw(1, "crop", 2, 4), draw(1, "crop", 2, 3 + (1LL << 32))};
  EXPECT_EQ(draws.size(), 6);
}

TEST(RandomStreamTest, DistributionsHaveTheirMoments) {
  constexpr int kDraws = 100'000;
  RandomStream random(RandomKey(7, "test"), 0, 0);
  double normal = 0, square = 0, uniform = 0, die = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double value = random.Normal();
    normal += value / kDraws;
    square += value * value / kDraws;
    uniform += random.Uniform(2, 4) / kDraws;
    die += static_cast<double>(random.Below(6)) / kDraws;
  }
  const double five_errors = 5 / std::sqrt(kDraws);
  EXPECT_NEAR(normal, 0, five_errors);
  EXPECT_NEAR(square, 1, five_errors * std::sqrt(2));
  EXPECT_NEAR(uniform, 3, five_errors * std::sqrt(4. / 12));
  EXPECT_NEAR(die, 2.5, five_errors * std::sqrt(35. / 12));
}

}  // namespace
}  // namespace trainmark
