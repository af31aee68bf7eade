// Divides the sum for a convolution's weight gradient among threads.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_WEIGHT_GRADIENT_H_
#define TRAINMARK_COMMON_KERNELS_CPU_WEIGHT_GRADIENT_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "common/kernels/convolution/shape.h"

namespace trainmark::cpu {

// One task's share: the terms [begin, end), which are pixels or tiles, for a range of output
// channels. Neither range is empty.
struct GradientPart {
  int64_t begin;
  int64_t end;
  int64_t first_channel;
  int64_t channels;
  float* sums;  // [channels, patch_size], to be overwritten.
};

// Calls `sum` in parallel for parts of at most `max_channels`, and adds up what they wrote. The
// order of addition depends on the number of threads but not on their timing.
void SumWeightGradient(const ConvolutionShape& shape, int64_t terms, int64_t max_channels,
                       absl::FunctionRef<void(const GradientPart&)> sum, float* gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_WEIGHT_GRADIENT_H_
