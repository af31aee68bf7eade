// Host-side helpers for launching GPU kernels on channels-last activations. gpu/channels.h defines
// packs, tiles and strips.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_ACTIVATIONS_H_
#define TRAINMARK_COMMON_KERNELS_GPU_ACTIVATIONS_H_

#include <cstdint>
#include <utility>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "torch/types.h"

namespace trainmark {

// x: [N, C, H, W] or [N, C].
inline gpu::Tiling TilingOf(const torch::Tensor& x) {
  return gpu::Tiling::For(x.numel() / x.size(1), x.size(1));
}

// Returns an uninitialised fp32 tensor on the same device as `like`.
inline torch::Tensor NewFloats(const torch::Tensor& like, c10::IntArrayRef shape) {
  return like.new_empty(shape, torch::kFloat);
}

// Allocates the [strips, C, 2] output of SumStrips for `x`.
inline torch::Tensor NewStripSums(const torch::Tensor& x) {
  return NewFloats(x, {TilingOf(x).strips, x.size(1), 2});
}

// Allocates one bit for each element of `x`.
inline torch::Tensor NewBitMask(const torch::Tensor& x) {
  return x.new_empty(x.numel() / gpu::kPackSize, torch::kByte);
}

// Returns `x` dense, channels-last and aligned for loads of whole packs. It is copied if necessary,
// since a view may be misaligned. An undefined tensor stays undefined.
inline torch::Tensor AlignForPacks(const torch::Tensor& x) {
  if (!x.defined()) return x;
  const auto format =
      x.dim() == 4 ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous;
  const torch::Tensor dense = x.contiguous(format);
  const auto address = reinterpret_cast<uintptr_t>(dense.const_data_ptr());
  return address % alignof(gpu::Pack<float>) == 0 ? dense : dense.clone();
}

// The gradients of a ForkedTensor. If only one branch was used, its gradient is `dy`, and `other`
// is undefined.
struct BranchGradients {
  explicit BranchGradients(const torch::autograd::variable_list& gradients)
      : dy(AlignForPacks(gradients[0])),
        other(gradients.size() > 1 ? AlignForPacks(gradients[1]) : torch::Tensor()) {
    if (!dy.defined()) std::swap(dy, other);
  }

  template <typename T>
  gpu::DenseSource<T> Source(const torch::Tensor& relu_mask = {}, gpu::Margins margins = {}) const {
    return {DataAs<gpu::Pack<T>>(dy), DataAs<gpu::Pack<T>>(other), DataAs<uint8_t>(relu_mask),
            margins};
  }

  torch::Tensor dy;
  torch::Tensor other;
};

// Returns the [C] gradient of a bias, from the partial sums that SumStrips wrote to `sums`.
inline torch::Tensor FinishBiasGradient(const torch::Tensor& x, const torch::Tensor& sums) {
  const gpu::Tiling tiling = TilingOf(x);
  torch::Tensor gradient = NewFloats(x, tiling.channels);
  Launch(x.device(), tiling.packs,
         gpu::FinishBiasGradient{
             tiling, tiling.strips, DataAs<gpu::Sums>(sums), {DataAs<float>(gradient)}},
         {gradient});
  return gradient;
}

// Returns the fp32 sum of the rows of a matrix that is aligned for packs.
inline torch::Tensor SumOverRows(const torch::Tensor& x) {
  if (x.size(1) % gpu::kPackSize != 0) return x.sum(0, /*keepdim=*/false, torch::kFloat);
  const torch::Tensor sums = NewStripSums(x);
  WithStorageType(x.scalar_type(), [&]<typename T>() {
    Launch(x.device(), TilingOf(x).blocks(),
           gpu::SumGradient<T>{TilingOf(x), {{DataAs<gpu::Pack<T>>(x)}}, DataAs<gpu::Sums>(sums)},
           {x});
  });
  return FinishBiasGradient(x, sums);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_GPU_ACTIVATIONS_H_
