#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_

#include "common/kernels/activation.h"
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
  Margin margin = {};  // Added to the result, for a convolution that pads more after than before.
};

// Differentiable relu(batch_norm(x) + residual), where `residual` may be undefined.
//   x, residual: [N, C, H, W] of one type, best kept channels-last.
// The fast versions make two passes over memory in each direction, where the reference makes four.
// The CPU's takes fp32 and bf16, with C a multiple of 16; the GPU's also fp16, and multiples of 8.
torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options);

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options);

// The end of a residual block: BatchNormAddRelu, where the residual first goes through a norm of
// its own if `of_residual` is not null. The GPU's version does both norms in one pass.
Forked JoinBranches(const torch::Tensor& x, const BatchNormTensors& tensors,
                    const torch::Tensor& residual, const BatchNormTensors* of_residual,
                    const BatchNormOptions& options);

// What comes before the first row and column: 1, or for an even side 0.
struct PoolPadding {
  int64_t top = 1;
  int64_t left = 1;
};

// With windows of 3x3 and a stride of 2. Returns [N, C, ceil(H / 2), ceil(W / 2)].
torch::Tensor MaxPool(const torch::Tensor& x, PoolPadding padding);

// MaxPool(relu(batch_norm(x))). The GPU's version never stores the tensor in between.
Forked BatchNormReluPool(const torch::Tensor& x, const BatchNormTensors& tensors,
                         BatchNormOptions options, PoolPadding padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_H_
