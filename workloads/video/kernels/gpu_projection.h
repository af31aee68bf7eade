// The GPU kernels of projection.h. Both write the gradient of a layer's output, and sum its strips.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_PROJECTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_PROJECTION_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// A source, as in gated_gradient.h, whose g is the gradient at the input x of GELU's tanh
// approximation.
template <typename T>
struct GeluSource {
  struct Loaded {
    TM_DEVICE float g(int i) const {
      constexpr float kScale = 0.7978845608f;  // sqrt(2 / pi)
      constexpr float kCubic = 0.044715f;
      const float square = x[i] * x[i];
      const float t = std::tanh(kScale * x[i] * (1 + kCubic * square));
      return 0.5f * dy[i] * (1 + t + x[i] * (1 - t * t) * kScale * (1 + 3 * kCubic * square));
    }

    Pack<T> dy;
    Pack<T> x;
  };

  TM_DEVICE Loaded Load(int64_t index) const { return {dy[index], x[index]}; }

  const Pack<T>* dy;
  const Pack<T>* x;
};

// A source whose g is two or three matrices of equal width, side by side. Together they must have
// fewer than 2^32 packs.
template <typename T>
struct JoinedSource {
  struct Loaded {
    TM_DEVICE float g(int i) const { return dy[i]; }

    Pack<T> dy;
  };

  TM_DEVICE Loaded Load(int64_t index) const {
    const uint32_t piece = static_cast<uint32_t>(index) / part_packs;
    const uint32_t row = piece / parts;
    const uint32_t part = piece - row * parts;
    const Pack<T>* matrix = part == 0 ? first : part == 1 ? second : third;
    return {matrix[index - int64_t{piece - row} * part_packs]};
  }

  uint32_t parts;
  uint32_t part_packs;  // The packs in a row of one matrix.
  const Pack<T>* first;
  const Pack<T>* second;
  const Pack<T>* third;
};

template <typename T>
using SumGeluGradient = SumStrips<GradientTerms<T, GeluSource<T>>>;
template <typename T>
using SumJoinedGradient = SumStrips<GradientTerms<T, JoinedSource<T>>>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_PROJECTION_H_
