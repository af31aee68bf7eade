// Threaded passes over activations for batch norm + add + ReLU. Arithmetic is in fp32.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

inline constexpr int64_t kChannelMultiple = 16;

// Describes the arrays that are passed as void*: dense, with a row of channels for each pixel.
struct Activations {
  int64_t pixels;
  int64_t channels;  // A multiple of kChannelMultiple.
  bool bfloat16;     // If false, the arrays are float.
};

// y = (x - mean) * scale + bias + residual, and then the ReLU if there is one.
struct Normalization {
  const void* x;
  const void* residual;  // May be null.
  const float* mean;
  const float* scale;
  const float* bias;
  bool relu;
};

// Computes each channel's mean and biased variance.
void ChannelMoments(const Activations& shape, const void* x, float* mean, float* variance);

void Normalize(const Activations& shape, const Normalization& forward, void* y);

// The inputs from which backward computes g, the gradient before the ReLU. g is dy + other_dy where
// the ReLU was active, and zero elsewhere.
struct NormalizationGradient {
  Normalization forward;  // `forward.residual` is not read.
  const void* dy;
  const void* other_dy;  // May be null.
  // Needed only if a residual was added before a ReLU. Otherwise x shows where the ReLU was active,
  // which saves reading y.
  const void* y;
};

// Sums g and g * (x - mean) for each channel. Also stores g, unless the pointer `g` is null.
void SumGradient(const Activations& shape, const NormalizationGradient& gradient, void* g,
                 float* sum, float* centred_sum);

// dx = g * scale + (x - mean) * slope + offset.
void InputGradient(const Activations& shape, const NormalizationGradient& gradient,
                   const float* slope, const float* offset, void* dx);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_H_
