// The arguments of the forward and backward passes of adaptive_norm.h, which the CPU and GPU
// kernels share. All tensors are contiguous.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_NORM_PASSES_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_NORM_PASSES_H_

#include <cstdint>

namespace trainmark::video {

inline constexpr float kNormEpsilon = 1e-6;

struct TokenShape {
  int64_t samples;
  int tokens;
  int width;
};

// The statistics of one token, which the forward pass saves for the backward pass.
struct alignas(8) TokenMoments {
  float mean;
  float inverse_stddev;
};

// In both structs, a void pointer points to values of the autocast dtype.
struct NormForward {
  TokenShape shape;
  const float* x;
  const void* branch;  // If null, so are `gate` and `sum`.
  const float* gate;
  const float* shift;
  const float* scale;
  float* sum;
  void* modulated;
  TokenMoments* moments;
};

struct NormBackward {
  enum Total { kShift, kScale, kGate, kTotals };

  constexpr float* TotalsOf(Total total, int64_t sample, int part) const {
    return totals + ((total * shape.samples + sample) * parts + part) * shape.width;
  }

  TokenShape shape;
  const float* sum;
  const TokenMoments* moments;
  const void* branch;  // If null, so are `gate` and `branch_gradient`.
  const float* gate;
  const float* scale;
  const float* sum_gradient;  // May be null.
  const void* modulated_gradient;
  float* x_gradient;
  void* branch_gradient;
  // `totals` receives the gradients of a sample's shift, scale and gate as `parts` partial sums,
  // each over some of the sample's tokens.
  int parts;
  float* totals;  // [kTotals, samples, parts, width]
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_NORM_PASSES_H_
