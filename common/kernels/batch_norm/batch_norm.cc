#include "common/kernels/batch_norm/batch_norm.h"

#include <initializer_list>
#include <optional>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/batch_norm/cpu_autograd.h"
#include "common/kernels/batch_norm/gpu_autograd.h"
#include "common/kernels/channels_last.h"

namespace trainmark {
namespace {

const FastPath kBatchNorm({.name = "batch_norm",
                           .on_cpu = FastPath::OnCpu::kByDefault,
                           .on_gpu = true});

bool GpuVersionSupports(const torch::Tensor& x) {
  return ActsAsGpu(x.device()) && GpuBatchNormSupports(x) && x.numel() > x.size(1);
}

void CheckShapes(const torch::Tensor& x, const torch::Tensor& residual,
                 const BatchNormTensors& tensors) {
  ABSL_CHECK_EQ(tensors.weight.numel(), x.size(1));
  ABSL_CHECK(!residual.defined() ||
             (residual.sizes() == x.sizes() && residual.dtype() == x.dtype()));
}

// Lists the operands for FastPath::Qualify: the activations, and then four tensors for each norm.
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

bool UsesCpuVersion(const torch::Tensor& x) {
  return !ActsAsGpu(x.device()) && CpuBatchNormSupports(x) && x.numel() > x.size(1) &&
         kBatchNorm.IsOn(x.device());
}

ForkedTensor RunOnCpu(const torch::Tensor& x, const torch::Tensor& residual,
                      const BatchNormTensors& tensors, const BatchNormOptions& options) {
  std::optional<torch::Tensor> addend;
  if (residual.defined()) addend = residual.contiguous(kChannelsLast);
  return BatchNormAddReluOnCpu(x.contiguous(kChannelsLast), addend, tensors, options);
}

}  // namespace

torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options) {
  CheckShapes(x, residual, tensors);
  if (GpuVersionSupports(x)) {
    kBatchNorm.Qualify(ListOperands({x, residual}, {&tensors}), [&](const Tensors& in) -> Tensors {
      return {BatchNormAddRelu(in[0], in[1], NormAt(in, 2), options)};
    });
    if (kBatchNorm.IsOn(x.device()))
      return BatchNormOnGpu(x, tensors, residual, nullptr, options).main;
  }
  if (!UsesCpuVersion(x)) return BatchNormAddReluReference(x, residual, tensors, options);
  return AddMargin(RunOnCpu(x, residual, tensors, options).main, options.margin);
}

ForkedTensor BatchNormAddReluForked(const torch::Tensor& x, const BatchNormTensors& tensors,
                                    const torch::Tensor& residual,
                                    const BatchNormTensors* residual_norm,
                                    const BatchNormOptions& options) {
  CheckShapes(x, residual, tensors);
  if (GpuVersionSupports(x)) {
    kBatchNorm.Qualify(
        ListOperands({x, residual}, {&tensors, residual_norm}), [&](const Tensors& in) -> Tensors {
          const BatchNormTensors second = NormAt(in, in.size() - 4);
          const ForkedTensor y = BatchNormAddReluForked(
              in[0], NormAt(in, 2), in[1], residual_norm != nullptr ? &second : nullptr, options);
          return {y.main, y.shortcut};
        });
    if (kBatchNorm.IsOn(x.device()))
      return BatchNormOnGpu(x, tensors, residual, residual_norm, options);
  }
  const BatchNormOptions plain = {options.batch_statistics, /*relu=*/false, options.momentum,
                                  options.epsilon};
  const torch::Tensor addend =
      residual_norm != nullptr ? BatchNormAddRelu(residual, {}, *residual_norm, plain) : residual;
  if (UsesCpuVersion(x) && options.margin.empty()) return RunOnCpu(x, addend, tensors, options);
  const torch::Tensor y = BatchNormAddRelu(x, addend, tensors, options);
  return {y, y};
}

ForkedTensor BatchNormReluPool(const torch::Tensor& x, const BatchNormTensors& tensors,
                               BatchNormOptions options, PoolPadding padding) {
  options.relu = true;
  if (GpuVersionSupports(x)) {
    CheckShapes(x, {}, tensors);
    kBatchNorm.Qualify(ListOperands({x}, {&tensors}), [&](const Tensors& in) -> Tensors {
      const ForkedTensor y = BatchNormReluPool(in[0], NormAt(in, 1), options, padding);
      return {y.main, y.shortcut};
    });
    if (kBatchNorm.IsOn(x.device())) return BatchNormReluPoolOnGpu(x, tensors, options, padding);
  }
  const torch::Tensor y = MaxPool(BatchNormAddRelu(x, {}, tensors, options), padding);
  return {y, y};
}

}  // namespace trainmark
