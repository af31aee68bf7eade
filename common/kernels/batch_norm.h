#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_

#include "torch/types.h"

namespace trainmark {

// Each tensor is fp32, with one value for each channel.
struct BatchNormTensors {
  torch::Tensor weight;
  torch::Tensor bias;
  torch::Tensor running_mean;
  torch::Tensor running_var;
};

struct BatchNormOptions {
  // Normalises by the batch and updates the running statistics; otherwise normalises by them.
  bool batch_statistics = true;
  bool relu = false;
  double momentum = 0.1;
  double epsilon = 1e-5;
};

// Differentiable relu(batch_norm(x) + residual), where `residual` may be undefined.
//   x, residual: [N, C, H, W] of one type, best kept channels-last.
// The fast versions make two passes over memory in each direction, where the twin makes four. The
// CPU's takes fp32 and bf16, with C a multiple of 16; the GPU's also fp16, and multiples of 8.
torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options);

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_
