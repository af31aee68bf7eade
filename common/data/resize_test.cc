#include "common/data/resize.h"

#include <cstring>

#include "common/data/image.h"
#include "common/testing/images.h"
#include "common/testing/instruction_sets.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

torch::Tensor Resized(const torch::Tensor& pixels, const Window& window, ImageSize size,
                      const ResizeOptions& options) {
  Image image({static_cast<int>(pixels.size(1)), static_cast<int>(pixels.size(0))});
  std::memcpy(image.row(0), pixels.data_ptr(), pixels.nbytes());
  torch::Tensor output = torch::empty({size.height, size.width, 3}, torch::kByte);
  Resize(image, window, size, options, output.data_ptr<uint8_t>());
  return output;
}

TEST(ResizeTest, MatchesAtenWithAndWithoutAntialiasing) {
  for (const ImageSize from : {ImageSize{500, 333}, {45, 60}, {20, 11}, {1, 1}, {2, 90}}) {
    const torch::Tensor pixels = torch::randint(256, {from.height, from.width, 3}, torch::kByte);
    const torch::Tensor planes = pixels.permute({2, 0, 1}).unsqueeze(0).to(torch::kDouble);
    for (const bool antialias : {false, true}) {
      const torch::Tensor expected = antialias
                                         ? torch::_upsample_bilinear2d_aa(planes, {37, 32}, false)
                                         : torch::upsample_bilinear2d(planes, {37, 32}, false);
      ForEachInstructionSet([&] {
        const torch::Tensor actual = Resized(pixels, {0, 0, 1.0 * from.width, 1.0 * from.height},
                                             {32, 37}, {.antialias = antialias});
        EXPECT_LT((actual - expected[0].permute({1, 2, 0})).abs().max().item<double>(), 0.501)
            << from.width << "x" << from.height << ", antialias " << antialias;
      });
    }
  }
}

TEST(ResizeTest, AShiftedWindowRepeatsTheEdgeAndCanBeMirrored) {
  const torch::Tensor pixels = torch::randint(256, {4, 4, 3}, torch::kByte);
  const torch::Tensor expected = pixels.index_select(0, torch::tensor({1, 2, 3, 3}))
                                     .index_select(1, torch::tensor({1, 0, 0, 0}));
  EXPECT_EQ(MaxPixelDifference(Resized(pixels, {-2, 1, 4, 4}, {4, 4}, {.mirror = true}), expected),
            0);
}

}  // namespace
}  // namespace trainmark
