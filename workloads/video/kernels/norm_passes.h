// The two passes of adaptive_norm.h, as the CPU's and the GPU's code see them. Tensors are dense.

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

// What forward keeps of a token.
struct alignas(8) TokenMoments {
  float mean;
  float inverse_deviation;
};

// What is passed as void has the type of the branches.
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
  // The gradients of a sample's three vectors, each from a part of its tokens.
  int parts;
  float* totals;  // [kTotals, samples, parts, width]
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_NORM_PASSES_H_
