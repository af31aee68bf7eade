#include "common/kernels/convolution/convolution.h"

#include <utility>

#include "ATen/autocast_mode.h"
#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/device/gradient_place.h"
#include "common/kernels/channels_last.h"
#include "common/kernels/convolution/cpu.h"
#include "common/kernels/convolution/shape.h"
#include "common/kernels/cpu/processors.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kConvolution({.name = "convolution",
                             .on_cpu = cpu::ConvolutionIsFaster() ? FastPath::OnCpu::kByDefault
                                                                  : FastPath::OnCpu::kOnRequest});

cpu::ConvolutionShape ShapeOf(const torch::Tensor& input, const torch::Tensor& weight,
                              const torch::Tensor& output, AutogradContext& context) {
  return {.images = input.size(0),
          .in = {input.size(2), input.size(3), input.size(1)},
          .out = {output.size(2), output.size(3), output.size(1)},
          .kernel = weight.size(2),
          .stride = context.saved_data["stride"].toInt(),
          .pad_top = context.saved_data["top"].toInt(),
          .pad_left = context.saved_data["left"].toInt(),
          .bfloat16 = input.scalar_type() == torch::kBFloat16};
}

struct CpuConvolution : torch::autograd::Function<CpuConvolution> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& weight, int64_t stride, Padding padding) {
    context->save_for_backward({input, weight});
    context->saved_data = {{"stride", stride}, {"top", padding.top}, {"left", padding.left}};
    const int64_t height = input.size(2) + padding.top + padding.bottom - weight.size(2);
    const int64_t width = input.size(3) + padding.left + padding.right - weight.size(3);
    ABSL_CHECK(height >= 0 && width >= 0) << "the kernel is larger than the padded input";
    torch::Tensor output =
        torch::empty({input.size(0), weight.size(0), height / stride + 1, width / stride + 1},
                     input.options(), kChannelsLast);
    const cpu::ConvolutionShape shape = ShapeOf(input, weight, output, *context);
    if (!cpu::CanConvolve(shape)) {
      output.reset();
      const torch::Tensor narrow = weight.to(input.dtype());
      context->saved_data["narrow_weight"] = narrow;
      return ConvolutionReference(input, narrow, stride, padding);
    }
    cpu::Convolve(shape, input.const_data_ptr(), weight.const_data_ptr<float>(), output.data_ptr());
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& input = saved[0];
    const torch::Tensor& weight = saved[1];
    const torch::Tensor gradient = gradients[0].contiguous(kChannelsLast);
    const cpu::ConvolutionShape shape = ShapeOf(input, weight, gradient, *context);
    variable_list result(4);
    if (context->needs_input_grad(1)) {
      result[1] = NewGradientFor(weight, kChannelsLast);
      cpu::ConvolutionWeightGradient(shape, gradient.const_data_ptr(), input.const_data_ptr(),
                                     result[1].data_ptr<float>());
    }
    if (context->needs_input_grad(0) && !cpu::CanConvolve(shape)) {
      result[0] = std::get<0>(at::convolution_backward(
          gradient, input, context->saved_data["narrow_weight"].toTensor(), std::nullopt,
          {shape.stride, shape.stride}, {shape.pad_top, shape.pad_left}, {1, 1},
          /*transposed=*/false, {0, 0}, /*groups=*/1, {true, false, false}));
    } else if (context->needs_input_grad(0)) {
      result[0] = torch::empty_like(input);
      cpu::ConvolutionInputGradient(shape, gradient.const_data_ptr(),
                                    weight.const_data_ptr<float>(), result[0].data_ptr());
    }
    return result;
  }
};

}  // namespace

torch::Tensor Convolution(const torch::Tensor& input, const torch::Tensor& weight, int64_t stride,
                          const Padding& padding) {
  const torch::Dtype type = at::autocast::is_autocast_enabled(torch::kCPU)
                                ? at::autocast::get_autocast_dtype(torch::kCPU)
                                : input.scalar_type();
  if (!kConvolution.IsOn(input.device()) || weight.scalar_type() != torch::kFloat ||
      (type != torch::kFloat && type != torch::kBFloat16) || input.numel() == 0) {
    return ConvolutionReference(input, weight, stride, padding);
  }
  ABSL_CHECK(input.size(1) == weight.size(1) && weight.size(2) == weight.size(3));
  const auto [x, around] =
      type == torch::kFloat ? std::pair(input, padding) : PadEvenly(input.to(type), padding);
  return CpuConvolution::apply(x.contiguous(kChannelsLast), weight.contiguous(kChannelsLast),
                               stride, around);
}

}  // namespace trainmark
