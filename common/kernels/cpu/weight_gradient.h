// Shares out among threads the sum that gives a convolution's weight gradient.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_WEIGHT_GRADIENT_H_
#define TRAINMARK_COMMON_KERNELS_CPU_WEIGHT_GRADIENT_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "common/kernels/cpu/convolution_shape.h"

namespace trainmark::cpu {

// Some of the terms (pixels or tiles), for some of the output channels. Neither range is empty.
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
