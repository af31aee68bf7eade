#include "workloads/maskrcnn/data/coco/mask.h"

#include <bitset>
#include <vector>

#include "common/base/random.h"
#include "gtest/gtest.h"

namespace trainmark::coco {
namespace {

constexpr int kLongestSide = 40;
using Pixels = std::bitset<kLongestSide * kLongestSide>;

Pixels PixelsOf(const Mask& mask) {
  Pixels pixels;
  mask.ForEachColumnRun([&](int column, int top, int bottom) {
    for (int row = top; row < bottom; ++row) pixels.set(column * mask.height() + row);
  });
  return pixels;
}

TEST(MaskTest, RandomMasksBehaveAsTheirPixelsDo) {
  for (int trial = 0; trial < 500; ++trial) {
    RandomStream random(RandomKey(1, "masks"), trial, 0);
    const int height = 1 + random.Below(kLongestSide), width = 1 + random.Below(kLongestSide);
    const auto draw = [&] {
      std::vector<uint32_t> flips(random.Below(20));
      Pixels pixels;
      for (uint32_t& flip : flips) {
        flip = random.Below(height * width + 1);
        for (int i = flip; i < height * width; ++i) pixels.flip(i);
      }
      return std::pair(Mask(height, width, flips), pixels);
    };
    const auto [one, its_pixels] = draw();
    const auto [other, other_pixels] = draw();
    ASSERT_EQ(PixelsOf(Mask::FromText(height, width, one.ToText()).value()), its_pixels) << trial;
    ASSERT_EQ(one.Area(), its_pixels.count()) << trial;
    ASSERT_EQ(one.IntersectionArea(other), (its_pixels & other_pixels).count()) << trial;
    ASSERT_EQ(PixelsOf(one.Union(other)), its_pixels | other_pixels) << trial;
  }
}

}  // namespace
}  // namespace trainmark::coco
