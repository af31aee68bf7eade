#include "common/kernels/batch_norm.h"

#include <initializer_list>
#include <optional>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/batch_norm_cpu.h"
#include "common/kernels/batch_norm_gpu.h"
#include "common/kernels/channels_last.h"

namespace trainmark {
namespace {

const FastPath kBatchNorm({.name = "batch_norm",
                           .on_cpu = FastPath::OnCpu::kByDefault,
                           .on_gpu = true});

bool GpuVersionTakes(const torch::Tensor& x) {
  return ActsAsGpu(x.device()) && GpuBatchNormTakes(x) && x.numel() > x.size(1);
}

torch::Tensor AddMargin(const torch::Tensor& y, Margin margin) {
  return margin.empty() ? y : torch::constant_pad_nd(y, {0, margin.columns, 0, margin.rows});
}

void CheckShapes(const torch::Tensor& x, const torch::Tensor& residual,
                 const BatchNormTensors& tensors) {
  ABSL_CHECK_EQ(tensors.weight.numel(), x.size(1));
  ABSL_CHECK(!residual.defined() ||
             (residual.sizes() == x.sizes() && residual.dtype() == x.dtype()));
}

// For FastPath::Qualify: the activations, and then four tensors for each norm.
Tensors ListOperands(Tensors operands, std::initializer_list<const BatchNormTensors*> norms) {
  for (const BatchNormTensors* norm : norms) {
    if (norm == nullptr) continue;
    operands.insert(operands.end(),
                    {norm->weight, norm->bias, norm->running_mean, norm->running_var});
  }
  return operands;
}

BatchNormTensors NormAt(const Tensors& operands, int first) {
  return {operands[first], operands[first + 1], operands[first + 2], operands[first + 3]};
}

}  // namespace

torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options) {
  CheckShapes(x, residual, tensors);
  if (GpuVersionTakes(x)) {
    kBatchNorm.Qualify(ListOperands({x, residual}, {&tensors}), [&](const Tensors& in) -> Tensors {
      return {BatchNormAddRelu(in[0], in[1], NormAt(in, 2), options)};
    });
    if (kBatchNorm.IsOn(x.device()))
      return BatchNormOnGpu(x, tensors, residual, nullptr, options).main;
  }
  if (ActsAsGpu(x.device()) || !CpuBatchNormTakes(x) || x.numel() <= x.size(1) ||
      !kBatchNorm.IsOn(x.device())) {
    return BatchNormAddReluReference(x, residual, tensors, options);
  }
  std::optional<torch::Tensor> addend;
  if (residual.defined()) addend = residual.contiguous(kChannelsLast);
  return AddMargin(BatchNormAddReluOnCpu(x.contiguous(kChannelsLast), addend, tensors, options),
                   options.margin);
}

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options) {
  torch::Tensor y = torch::batch_norm(x, tensors.weight, tensors.bias, tensors.running_mean,
                                      tensors.running_var, options.batch_statistics,
                                      options.momentum, options.epsilon, /*cudnn_enabled=*/true);
  if (residual.defined()) y.add_(residual);
  return AddMargin(options.relu ? y.relu_() : y, options.margin);
}

Forked JoinBranches(const torch::Tensor& x, const BatchNormTensors& tensors,
                    const torch::Tensor& residual, const BatchNormTensors* of_residual,
                    const BatchNormOptions& options) {
  if (GpuVersionTakes(x)) {
    CheckShapes(x, residual, tensors);
    kBatchNorm.Qualify(
        ListOperands({x, residual}, {&tensors, of_residual}), [&](const Tensors& in) -> Tensors {
          const BatchNormTensors second = NormAt(in, in.size() - 4);
          const Forked y = JoinBranches(in[0], NormAt(in, 2), in[1],
                                        of_residual != nullptr ? &second : nullptr, options);
          return {y.main, y.shortcut};
        });
    if (kBatchNorm.IsOn(x.device()))
      return BatchNormOnGpu(x, tensors, residual, of_residual, options);
  }
  const BatchNormOptions plain = {options.batch_statistics, /*relu=*/false, options.momentum,
                                  options.epsilon};
  const torch::Tensor addend =
      of_residual != nullptr ? BatchNormAddRelu(residual, {}, *of_residual, plain) : residual;
  const torch::Tensor y = BatchNormAddRelu(x, addend, tensors, options);
  return {y, y};
}

Forked BatchNormReluPool(const torch::Tensor& x, const BatchNormTensors& tensors,
                         BatchNormOptions options, PoolPadding padding) {
  options.relu = true;
  if (GpuVersionTakes(x)) {
    CheckShapes(x, {}, tensors);
    kBatchNorm.Qualify(ListOperands({x}, {&tensors}), [&](const Tensors& in) -> Tensors {
      const Forked y = BatchNormReluPool(in[0], NormAt(in, 1), options, padding);
      return {y.main, y.shortcut};
    });
    if (kBatchNorm.IsOn(x.device())) return BatchNormReluPoolOnGpu(x, tensors, options, padding);
  }
  const torch::Tensor y = MaxPool(BatchNormAddRelu(x, {}, tensors, options), padding);
  return {y, y};
}

torch::Tensor MaxPool(const torch::Tensor& x, PoolPadding padding) {
  // A side that is not padded at its start is even, and rounding its size up pads its end.
  return torch::max_pool2d(x, 3, 2, {padding.top, padding.left}, 1,
                           /*ceil_mode=*/padding.top == 0 || padding.left == 0);
}

}  // namespace trainmark
