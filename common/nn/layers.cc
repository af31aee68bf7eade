#include "common/nn/layers.h"

#include <algorithm>

#include "common/kernels/bias_relu.h"
#include "common/kernels/convolution.h"

namespace trainmark {

Conv::Conv(const Options& options)
    : options_(options),
      weight_(register_parameter(
          "weight",
          torch::empty({options.out_channels, options.in_channels, options.kernel, options.kernel},
                       torch::kFloat, torch::MemoryFormat::ChannelsLast))) {}

torch::Tensor Conv::ForwardWith(const torch::Tensor& x, const torch::Tensor& weight) const {
  const auto total = [&](int64_t size) {
    const int64_t unused = options_.pad_after ? (size - 1) % options_.stride : 0;
    return std::max<int64_t>(options_.kernel - 1 - unused, 0);
  };
  const int64_t rows = total(x.size(2));
  const int64_t columns = total(x.size(3));
  return Convolution(x, weight, options_.stride,
                     {rows / 2, columns / 2, rows - rows / 2, columns - columns / 2});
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

torch::Tensor BatchNorm::After(const Conv& conv, const torch::Tensor& x, bool relu,
                               const torch::Tensor& residual) const {
  if (!frozen_) return Apply(conv.Forward(x), residual, relu);
  const torch::Tensor scale = tensors_.weight * (tensors_.running_var + epsilon_).rsqrt();
  return BiasAddRelu(conv.ForwardWith(x, conv.weight() * scale.view({-1, 1, 1, 1})),
                     tensors_.bias.addcmul(tensors_.running_mean, scale, -1), residual, relu);
}

torch::Tensor BatchNorm::Apply(const torch::Tensor& x, const torch::Tensor& residual,
                               bool relu) const {
  const bool batch_statistics = is_training() && !frozen_;
  if (batch_statistics) batches_.add_(1);
  return BatchNormAddRelu(
      x, residual, tensors_,
      {.batch_statistics = batch_statistics, .relu = relu, .epsilon = epsilon_});
}

}  // namespace trainmark
