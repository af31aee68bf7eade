#include "common/nn/layers.h"

#include <algorithm>

#include "common/device/fast_path.h"
#include "common/kernels/bias_relu/bias_relu.h"
#include "common/kernels/convolution/convolution.h"

namespace trainmark {

Conv::Conv(const Options& options)
    : options_(options),
      weight_(register_parameter(
          "weight",
          torch::empty({options.out_channels, options.in_channels, options.kernel, options.kernel},
                       torch::kFloat, torch::MemoryFormat::ChannelsLast))) {}

Padding Conv::PaddingFor(int64_t height, int64_t width) const {
  const auto total = [&](int64_t size) {
    const int64_t unused = options_.pad_after ? (size - 1) % options_.stride : 0;
    return std::max<int64_t>(options_.kernel - 1 - unused, 0);
  };
  const int64_t rows = total(height);
  const int64_t columns = total(width);
  return {rows / 2, columns / 2, rows - rows / 2, columns - columns / 2};
}

Margin Conv::MarginFor(const torch::Tensor& x) const {
  const Padding padding = PaddingFor(x.size(2), x.size(3));
  return {padding.bottom - padding.top, padding.right - padding.left};
}

torch::Tensor Conv::ForwardWith(const torch::Tensor& x, const torch::Tensor& weight,
                                Margin margin) const {
  Padding padding = PaddingFor(x.size(2) - margin.rows, x.size(3) - margin.columns);
  padding.bottom -= margin.rows;
  padding.right -= margin.columns;
  const int64_t zero_channels = x.size(1) - weight.size(1);
  return Convolution(
      x,
      zero_channels > 0 ? torch::constant_pad_nd(weight, {0, 0, 0, 0, 0, zero_channels}) : weight,
      options_.stride, padding);
}

BatchNorm::BatchNorm(int64_t channels, bool frozen, double epsilon)
    : frozen_(frozen), epsilon_(epsilon) {
  const auto add = [&](const char* name, const torch::Tensor& value) {
    return frozen ? register_buffer(name, value) : register_parameter(name, value);
  };
  tensors_ = {.weight = add("weight", torch::ones(channels)),
              .bias = add("bias", torch::zeros(channels)),
              .running_mean = register_buffer("running_mean", torch::zeros(channels)),
              .running_var = register_buffer("running_var", torch::ones(channels))};
  batches_ = register_buffer("num_batches_tracked", torch::zeros({}, torch::kLong));
}

BatchNorm::Padded BatchNorm::ConvNormRelu(const Conv& conv, const Padded& x,
                                          const Conv* next) const {
  if (frozen_) {
    const auto [unbiased, bias] = Fold(conv, x);
    return {BiasAddRelu(unbiased, bias, {}, /*relu=*/true)};
  }
  const torch::Tensor convolved = conv.Forward(x.tensor, x.margin);
  BatchNormOptions options = BeginForward();
  if (next != nullptr && ActsAsGpu(convolved.device())) options.margin = next->MarginFor(convolved);
  return {BatchNormAddRelu(convolved, {}, tensors_, options), options.margin};
}

ForkedTensor BatchNorm::ConvNormReluPool(const Conv& conv, const torch::Tensor& x,
                                         bool pad_after) const {
  const auto padding = [&](const torch::Tensor& y) {
    return pad_after ? PoolPadding{y.size(2) % 2, y.size(3) % 2} : PoolPadding();
  };
  // On a GPU the fused pool saves more than folding would.
  if (frozen_ && !ActsAsGpu(x.device())) {
    const torch::Tensor activated = ConvNormRelu(conv, {x}).tensor;
    const torch::Tensor pooled = MaxPool(activated, padding(activated));
    return {pooled, pooled};
  }
  const torch::Tensor convolved = conv.Forward(x);
  return BatchNormReluPool(convolved, tensors_, BeginForward(), padding(convolved));
}

ForkedTensor BatchNorm::ConvNormAddRelu(const Conv& conv, const Padded& x,
                                        const Shortcut& shortcut) const {
  const bool projects = shortcut.conv != nullptr;
  if (frozen_) {
    // The biases of both norms are added in one pass.
    const Folded residual = projects ? shortcut.norm->Fold(*shortcut.conv, {shortcut.input})
                                     : Folded{shortcut.input, {}};
    const auto [unbiased, bias] = Fold(conv, x);
    return BiasAddReluForked(unbiased, projects ? bias + residual.bias : bias, residual.unbiased,
                             /*relu=*/true);
  }
  if (projects) shortcut.norm->BeginForward();
  const torch::Tensor residual = projects ? shortcut.conv->Forward(shortcut.input) : shortcut.input;
  return BatchNormAddReluForked(conv.Forward(x.tensor, x.margin), tensors_, residual,
                                projects ? &shortcut.norm->tensors_ : nullptr, BeginForward());
}

BatchNorm::Folded BatchNorm::Fold(const Conv& conv, const Padded& x) const {
  const torch::Tensor scale = tensors_.weight * (tensors_.running_var + epsilon_).rsqrt();
  return {conv.ForwardWith(x.tensor, conv.weight() * scale.view({-1, 1, 1, 1}), x.margin),
          tensors_.bias.addcmul(tensors_.running_mean, scale, -1)};
}

BatchNormOptions BatchNorm::BeginForward() const {
  const bool batch_statistics = is_training() && !frozen_;
  if (batch_statistics) batches_.add_(1);
  return {.batch_statistics = batch_statistics, .relu = true, .epsilon = epsilon_};
}

}  // namespace trainmark
