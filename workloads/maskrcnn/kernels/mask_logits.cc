#include "workloads/maskrcnn/kernels/mask_logits.h"

#include <cstdint>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/bias_relu/bias_relu.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "workloads/maskrcnn/kernels/gpu_mask_logits.h"

namespace trainmark::maskrcnn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kMaskLogits({.name = "mask_logits", .on_gpu = true});

// Views `x` as [R, H * W * Q, C].
torch::Tensor ByMaskPixel(const torch::Tensor& x, int64_t channels) {
  return x.permute({0, 2, 3, 1}).reshape({x.size(0), -1, channels});
}

// `x` is [R, pixels, C]. The bias and the weights are fp32.
struct FusedMaskLogits : torch::autograd::Function<FusedMaskLogits> {
  using Floats = gpu::Pack<float>;

  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& bias, const torch::Tensor& weights) {
    torch::Tensor logits = NewFloats(x, {x.size(0), x.size(1)});
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      using Kernel = gpu::ScoreMaskPixels<T>;
      const int blocks_of_region = DivideRoundingUp(x.size(1), Kernel::kPixels);
      Launch(x.device(), x.size(0) * blocks_of_region,
             Kernel{static_cast<int>(x.size(1)), static_cast<int>(x.size(2) / gpu::kPackSize),
                    blocks_of_region, DataAs<gpu::Pack<T>>(x), DataAs<Floats>(bias),
                    DataAs<Floats>(weights), DataAs<float>(logits)},
             {x, bias, weights, logits});
    });
    context->save_for_backward({x, bias, weights});
    return logits;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& x = saved[0];
    const torch::Tensor upstream = gradients[0].contiguous();
    const torch::Tensor grad_x = torch::empty_like(x);
    const torch::Tensor sums = NewFloats(x, {x.size(0), x.size(2), 2});
    gpu::Tiling tiling = gpu::Tiling::For(x.size(1), x.size(2));
    tiling.strips = x.size(0);
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      const gpu::MaskPixelTerms<T> terms = {DataAs<gpu::Pack<T>>(x), DataAs<Floats>(saved[1]),
                                            DataAs<Floats>(saved[2]), DataAs<float>(upstream),
                                            DataAs<gpu::Pack<T>>(grad_x)};
      Launch(x.device(), tiling.blocks(),
             gpu::ScoreMaskPixelsBackward<T>{tiling, terms, DataAs<gpu::Sums>(sums)},
             {x, saved[2], upstream, grad_x, sums});
    });
    return {grad_x, sums.select(2, 0).sum(0), sums.select(2, 1)};
  }
};

}  // namespace

torch::Tensor MaskLogits(const torch::Tensor& x, const torch::Tensor& bias,
                         const torch::Tensor& weights) {
  const int64_t channels = bias.size(0);
  if (x.numel() > 0 && KernelsTakeRows(x.device(), x.scalar_type(), channels)) {
    // The reference overwrites its input, which must not count as a difference.
    kMaskLogits.Qualify({x, bias, weights}, [](const Tensors& in) -> Tensors {
      return {MaskLogits(in[0].clone(), in[1], in[2])};
    });
    if (kMaskLogits.IsOn(x.device())) {
      return FusedMaskLogits::apply(AlignForPacks(ByMaskPixel(x, channels)), AlignForPacks(bias),
                                    AlignForPacks(weights.to(torch::kFloat)));
    }
  }
  const torch::Tensor activations =
      BiasAddRelu(x, bias.repeat(x.size(1) / channels), {}, /*relu=*/true);
  // With the activations on the left, their gradient comes out channels-last, and need not be
  // transposed.
  return ByMaskPixel(activations, channels).bmm(weights.unsqueeze(2)).squeeze(2);
}

}  // namespace trainmark::maskrcnn
