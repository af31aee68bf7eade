#include "common/kernels/batch_norm/cpu_autograd.h"

#include <cmath>
#include <optional>

#include "common/kernels/batch_norm/cpu.h"
#include "common/kernels/gpu_activations.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

cpu::Activations ShapeOf(const torch::Tensor& x) {
  return {x.numel() / x.size(1), x.size(1), x.scalar_type() == torch::kBFloat16};
}

void* DataOrNull(const torch::Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr() : nullptr;
}

// The per-channel values that forward computes and saves for backward, as the rows of a [3, C]
// tensor.
struct Statistics {
  explicit Statistics(const torch::Tensor& rows)
      : mean(rows.data_ptr<float>()),
        inverse_deviation(mean + rows.size(1)),
        scale(inverse_deviation + rows.size(1)) {}

  float* mean;
  float* inverse_deviation;
  float* scale;
};

torch::Tensor ComputeStatistics(const torch::Tensor& x, const BatchNormTensors& tensors,
                                const BatchNormOptions& options) {
  const cpu::Activations shape = ShapeOf(x);
  torch::Tensor rows = torch::empty({3, shape.channels});
  const Statistics statistics(rows);
  const auto* weight = tensors.weight.const_data_ptr<float>();
  auto* running_mean = tensors.running_mean.data_ptr<float>();
  auto* running_var = tensors.running_var.data_ptr<float>();
  std::vector<float> variance(running_var, running_var + shape.channels);
  if (options.batch_statistics) {
    cpu::ChannelMoments(shape, x.const_data_ptr(), statistics.mean, variance.data());
    const double unbias = shape.pixels / (shape.pixels - 1.0);
    for (int64_t i = 0; i < shape.channels; ++i) {
      running_mean[i] += options.momentum * (statistics.mean[i] - running_mean[i]);
      running_var[i] += options.momentum * (variance[i] * unbias - running_var[i]);
    }
  } else {
    std::copy_n(running_mean, shape.channels, statistics.mean);
  }
  for (int64_t i = 0; i < shape.channels; ++i) {
    statistics.inverse_deviation[i] = 1 / std::sqrt(variance[i] + options.epsilon);
    statistics.scale[i] = weight[i] * statistics.inverse_deviation[i];
  }
  return rows;
}

struct CpuBatchNorm : torch::autograd::Function<CpuBatchNorm> {
  // Autograd tracks only tensor arguments, so the weight and bias are passed both on their own and
  // in `tensors`.
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const std::optional<torch::Tensor>& residual,
                               const torch::Tensor& /*weight*/, const torch::Tensor& bias,
                               const BatchNormTensors& tensors, const BatchNormOptions& options) {
    const torch::Tensor rows = ComputeStatistics(x, tensors, options);
    const Statistics statistics(rows);
    torch::Tensor y = torch::empty_like(x);
    cpu::Normalize(ShapeOf(x),
                   {x.const_data_ptr(), residual ? residual->const_data_ptr() : nullptr,
                    statistics.mean, statistics.scale, bias.const_data_ptr<float>(), options.relu},
                   y.data_ptr());
    context->save_for_backward({x, bias, rows, residual && options.relu ? y : torch::Tensor()});
    context->saved_data = {{"relu", options.relu},
                           {"residual", residual.has_value()},
                           {"batch_statistics", options.batch_statistics}};
    context->set_materialize_grads(false);
    return {y, y.detach()};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& x = saved[0];
    const Statistics statistics(saved[2]);
    const torch::Tensor& y = saved[3];
    const cpu::Activations shape = ShapeOf(x);
    auto [dy, other_dy] = BranchGradients(gradients);
    if (!dy.defined()) return variable_list(6);
    cpu::NormalizationGradient gradient = {
        .forward = {x.const_data_ptr(), nullptr, statistics.mean, statistics.scale,
                    saved[1].const_data_ptr<float>(), context->saved_data["relu"].toBool()},
        .dy = dy.const_data_ptr(),
        .other_dy = DataOrNull(other_dy),
        .y = DataOrNull(y)};

    const torch::Tensor gated =
        y.defined() || other_dy.defined() ? torch::empty_like(x) : torch::Tensor();
    const torch::Tensor weight_gradient = torch::empty(shape.channels);
    const torch::Tensor bias_gradient = torch::empty(shape.channels);
    auto* sum = bias_gradient.data_ptr<float>();
    auto* centred_sum = weight_gradient.data_ptr<float>();
    cpu::SumGradient(shape, gradient, DataOrNull(gated), sum, centred_sum);
    if (gated.defined()) {
      // `gated` is g itself, so the second pass reads neither y nor the two gradients.
      dy = gated;
      gradient.dy = gated.const_data_ptr();
      gradient.other_dy = nullptr;
      gradient.forward.relu = false;
    }

    // Running statistics do not depend on x, so with them slope and offset are zero.
    const float share = context->saved_data["batch_statistics"].toBool() ? 1.0 / shape.pixels : 0;
    std::vector<float> slope(shape.channels);
    std::vector<float> offset(shape.channels);
    for (int64_t i = 0; i < shape.channels; ++i) {
      centred_sum[i] *= statistics.inverse_deviation[i];
      slope[i] = -share * statistics.scale[i] * centred_sum[i] * statistics.inverse_deviation[i];
      offset[i] = -share * statistics.scale[i] * sum[i];
    }
    const torch::Tensor dx = torch::empty_like(x);
    cpu::InputGradient(shape, gradient, slope.data(), offset.data(), dx.data_ptr());
    const bool residual = context->saved_data["residual"].toBool();
    return {dx, residual ? dy : torch::Tensor(), weight_gradient, bias_gradient, {}, {}};
  }
};

}  // namespace

bool CpuBatchNormSupports(const torch::Tensor& x) {
  return (x.scalar_type() == torch::kFloat || x.scalar_type() == torch::kBFloat16) &&
         x.size(1) % cpu::kChannelMultiple == 0;
}

ForkedTensor BatchNormAddReluOnCpu(const torch::Tensor& x,
                                   const std::optional<torch::Tensor>& residual,
                                   const BatchNormTensors& tensors,
                                   const BatchNormOptions& options) {
  const variable_list y =
      CpuBatchNorm::apply(x, residual, tensors.weight, tensors.bias, tensors, options);
  return {y[0], y[1]};
}

}  // namespace trainmark
