// What the GPU's kernels on channels-last activations have in common on the host.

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

inline torch::Tensor FloatsBeside(const torch::Tensor& beside, c10::IntArrayRef shape) {
  return beside.new_empty(shape, torch::kFloat);
}

// Room for SumStrips.
inline torch::Tensor SumsOfStrips(const torch::Tensor& x) {
  return FloatsBeside(x, {TilingOf(x).strips, x.size(1), 2});
}

// Room for a bit for each value of x.
inline torch::Tensor BitsFor(const torch::Tensor& x) {
  return x.new_empty(x.numel() / gpu::kPackSize, torch::kByte);
}

// Channels-last and aligned for packs, which a view need not be. Undefined stays undefined.
inline torch::Tensor Packed(const torch::Tensor& x) {
  if (!x.defined()) return x;
  const auto format =
      x.dim() == 4 ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous;
  const torch::Tensor dense = x.contiguous(format);
  const auto address = reinterpret_cast<uintptr_t>(dense.const_data_ptr());
  return address % alignof(gpu::Pack<float>) == 0 ? dense : dense.clone();
}

// The gradients of a Forked result, of which a branch that nobody used has none.
struct BranchGradients {
  explicit BranchGradients(const torch::autograd::variable_list& gradients)
      : dy(Packed(gradients[0])),
        other(gradients.size() > 1 ? Packed(gradients[1]) : torch::Tensor()) {
    if (!dy.defined()) std::swap(dy, other);
  }

  template <typename T>
  gpu::DenseSource<T> Source(const torch::Tensor& passed = {}, gpu::Margins margins = {}) const {
    return {DataAs<gpu::Pack<T>>(dy), DataAs<gpu::Pack<T>>(other), DataAs<uint8_t>(passed),
            margins};
  }

  torch::Tensor dy;
  torch::Tensor other;
};

// The gradient of a bias, from what SumStrips has left in `sums`.
inline torch::Tensor FinishBiasGradient(const torch::Tensor& x, const torch::Tensor& sums) {
  const gpu::Tiling tiling = TilingOf(x);
  torch::Tensor gradient = FloatsBeside(x, tiling.channels);
  Launch(x.device(), tiling.packs,
         gpu::FinishBiasGradient{
             tiling, tiling.strips, DataAs<gpu::Sums>(sums), {DataAs<float>(gradient)}},
         {gradient});
  return gradient;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_GPU_ACTIVATIONS_H_
