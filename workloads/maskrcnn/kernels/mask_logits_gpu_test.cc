#include "workloads/maskrcnn/kernels/mask_logits.h"

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark::maskrcnn {
namespace {

// A region's pixels fill a block and a part of the next. The wider layer takes two tiles.
TEST(MaskLogitsTest, MatchesTheReference) {
  for (const int channels : {24, 264}) {
    const Tensors inputs = {torch::randn({3, 4 * channels, 5, 5}), torch::randn(channels),
                            torch::randn({3, channels})};
    ExpectToMatchTheReference("FusedMaskLogits", inputs, [](const Tensors& in) -> Tensors {
      return {MaskLogits(in[0].clone(torch::MemoryFormat::ChannelsLast), in[1], in[2])};
    });
  }
}

}  // namespace
}  // namespace trainmark::maskrcnn
