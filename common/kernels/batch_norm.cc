#include "common/kernels/batch_norm.h"

#include <optional>

#include "absl/log/absl_check.h"
#include "common/kernels/batch_norm_cpu.h"
#include "common/kernels/batch_norm_gpu.h"
#include "common/kernels/choice.h"

namespace trainmark {

torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options) {
  const bool gpu = ActsAsGpu(x.device());
  const bool supported =
      (gpu ? GpuBatchNormTakes(x) : CpuBatchNormTakes(x)) && x.numel() > x.size(1);
  if (!supported || !UseFast(Kernel::kBatchNorm, x.device())) {
    return BatchNormAddReluReference(x, residual, tensors, options);
  }
  constexpr auto kChannelsLast = torch::MemoryFormat::ChannelsLast;
  ABSL_CHECK_EQ(tensors.weight.numel(), x.size(1));
  std::optional<torch::Tensor> addend;
  if (residual.defined()) {
    ABSL_CHECK(residual.sizes() == x.sizes() && residual.dtype() == x.dtype());
    addend = residual.contiguous(kChannelsLast);
  }
  const auto fast = gpu ? BatchNormAddReluOnGpu : BatchNormAddReluOnCpu;
  return fast(x.contiguous(kChannelsLast), addend, tensors, options);
}

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options) {
  torch::Tensor y = torch::batch_norm(x, tensors.weight, tensors.bias, tensors.running_mean,
                                      tensors.running_var, options.batch_statistics,
                                      options.momentum, options.epsilon, /*cudnn_enabled=*/true);
  if (residual.defined()) y.add_(residual);
  return options.relu ? y.relu_() : y;
}

}  // namespace trainmark
