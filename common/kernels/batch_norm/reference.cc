#include "common/kernels/batch_norm/batch_norm.h"

namespace trainmark {

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options) {
  torch::Tensor y = torch::batch_norm(x, tensors.weight, tensors.bias, tensors.running_mean,
                                      tensors.running_var, options.batch_statistics,
                                      options.momentum, options.epsilon, /*cudnn_enabled=*/true);
  if (residual.defined()) y.add_(residual);
  return AddMargin(options.relu ? y.relu_() : y, options.margin);
}

torch::Tensor MaxPool(const torch::Tensor& x, PoolPadding padding) {
  // A side with no padding at its start has an even size, and ceil_mode then pads its end.
  return torch::max_pool2d(x, 3, 2, {padding.top, padding.left}, 1,
                           /*ceil_mode=*/padding.top == 0 || padding.left == 0);
}

}  // namespace trainmark
