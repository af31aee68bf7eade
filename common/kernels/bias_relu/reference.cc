#include "common/kernels/bias_relu/bias_relu.h"

namespace trainmark {

torch::Tensor BiasAddReluReference(torch::Tensor x, const torch::Tensor& bias,
                                   const torch::Tensor& residual, bool relu) {
  x.add_(bias.view({-1, 1, 1}));
  if (residual.defined()) x.add_(residual);
  if (relu) x.relu_();
  return x;
}

}  // namespace trainmark
