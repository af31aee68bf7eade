// The arguments that the CPU and GPU kernels of context.h share. All tensors are contiguous, and a
// void pointer points to values of the autocast dtype.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_PASS_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_PASS_H_

#include <cstdint>

namespace trainmark::video {

struct ContextPass {
  // Each window is divided into parts of this many tokens, which are handled independently.
  static constexpr int kTokensInPart = 32;

  constexpr int parts() const { return (tokens + kTokensInPart - 1) / kTokensInPart; }
  constexpr int EndOf(int part) const {
    return (part + 1) * kTokensInPart < tokens ? (part + 1) * kTokensInPart : tokens;
  }

  int64_t windows;
  int goals;  // In each window.
  int tokens;
  int width;
  const float* normalized;
  const float* scale;

  // For the forward pass.
  const float* shift = nullptr;
  void* modulated = nullptr;

  // For the backward pass.
  const void* modulated_gradient = nullptr;
  const float* passed_gradient = nullptr;  // From later readers of `normalized`. May be null.
  float* normalized_gradient = nullptr;
  // [windows * goals, parts, width]: these gradients, summed over each part's tokens.
  float* shift_gradients = nullptr;
  float* scale_gradients = nullptr;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_PASS_H_
