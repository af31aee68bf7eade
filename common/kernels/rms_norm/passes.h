// The arguments that the CPU and GPU kernels of rms_norm.h share. Matrices are [tokens, width] and
// contiguous. Those that are passed as void* have autocast's type.

#ifndef TRAINMARK_COMMON_KERNELS_RMS_NORM_PASSES_H_
#define TRAINMARK_COMMON_KERNELS_RMS_NORM_PASSES_H_

#include <cstdint>

namespace trainmark {

struct RmsNormForward {
  int64_t tokens;
  int width;
  float epsilon;
  const float* x;
  const void* branch;  // May be null. `sum` is then `x`, and is not written.
  const float* gain;
  float* sum;
  void* normalized;
  float* scales;  // [tokens]: 1 / sqrt(mean(sum^2) + epsilon).
};

struct RmsNormBackward {
  int64_t tokens;
  int width;
  const float* sum;
  const float* scales;
  const float* gain;
  const float* sum_gradient;  // May be null.
  const void* normalized_gradient;
  float* x_gradient;
  void* branch_gradient;  // The same values as `x_gradient`. May be null.
  // [strips, width]: the gain's gradient, summed over each strip of consecutive tokens.
  float* gain_gradients;
  // If not null, the GPU kernel writes the forward pass's `normalized` here again. This may be the
  // memory of `normalized_gradient`.
  void* recomputed;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_RMS_NORM_PASSES_H_
