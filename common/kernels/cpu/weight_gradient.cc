#include "common/kernels/cpu/weight_gradient.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/kernels/cpu/scratch.h"

namespace trainmark::cpu {

void SumWeightGradient(const ConvolutionShape& shape, int64_t terms, int64_t max_channels,
                       absl::FunctionRef<void(const GradientPart&)> sum, float* gradient) {
  constexpr int64_t kMinTerms = 64;
  const int64_t size = shape.out.channels * shape.patch_size();
  const int64_t blocks = DivideRoundingUp(shape.out.channels, max_channels);
  const int64_t splits =
      std::min(DivideRoundingUp(2 * ThreadCount(), blocks), DivideRoundingUp(terms, kMinTerms));
  // The first split of the terms goes straight to the result.
  const Scratch others((splits - 1) * size);
  ParallelFor(splits * blocks, [&](int64_t task) {
    const int64_t split = task / blocks;
    const int64_t first = task % blocks * max_channels;
    float* sums = split == 0 ? gradient : others.data() + (split - 1) * size;
    sum({.begin = terms * split / splits,
         .end = terms * (split + 1) / splits,
         .first_channel = first,
         .channels = std::min(max_channels, shape.out.channels - first),
         .sums = sums + first * shape.patch_size()});
  });
  if (splits == 1) return;
  ParallelForChunks(size, 16384, [&](int64_t begin, int64_t end) {
    for (int64_t split = 1; split < splits; ++split) {
      const float* other = others.data() + (split - 1) * size;
      for (int64_t i = begin; i < end; ++i) gradient[i] += other[i];
    }
  });
}

}  // namespace trainmark::cpu
