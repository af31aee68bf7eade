// Batch norm, fused with the residual addition, ReLU and max pool that follow it in a ResNet.
// Activations are [N, C, H, W], and are fastest when stored channels-last.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_BATCH_NORM_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_BATCH_NORM_H_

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
  // If true, normalises with the batch's statistics and updates the running statistics. If false,
  // normalises with the running statistics.
  bool batch_statistics = true;
  bool relu = false;
  double momentum = 0.1;
  double epsilon = 1e-5;
  // Zeros appended to the result, for a following convolution with asymmetric padding.
  Margin margin = {};
};

// Differentiable relu(batch_norm(x) + residual). The ReLU applies only if `options.relu` is set.
// `residual` has the shape and type of `x`, or is undefined.
//
// The fast versions make two passes over memory in each direction, where the reference makes four.
// The CPU version supports fp32 and bf16, with C a multiple of 16. The GPU version also supports
// fp16, and needs C to be a multiple of 8.
torch::Tensor BatchNormAddRelu(const torch::Tensor& x, const torch::Tensor& residual,
                               const BatchNormTensors& tensors, const BatchNormOptions& options);

torch::Tensor BatchNormAddReluReference(const torch::Tensor& x, const torch::Tensor& residual,
                                        const BatchNormTensors& tensors,
                                        const BatchNormOptions& options);

// BatchNormAddRelu for the end of a residual block. If `residual_norm` is not null, the residual
// first goes through that second norm. The GPU version applies both norms in one pass.
ForkedTensor BatchNormAddReluForked(const torch::Tensor& x, const BatchNormTensors& tensors,
                                    const torch::Tensor& residual,
                                    const BatchNormTensors* residual_norm,
                                    const BatchNormOptions& options);

// The max pool's padding above the first row and left of the first column. Each is 1, or may be 0
// if that side of the input is even.
struct PoolPadding {
  int64_t top = 1;
  int64_t left = 1;
};

// A 3x3 max pool with a stride of 2. Returns [N, C, ceil(H / 2), ceil(W / 2)].
torch::Tensor MaxPool(const torch::Tensor& x, PoolPadding padding);

// Returns MaxPool(relu(batch_norm(x))). The GPU version never stores the input of the pool.
ForkedTensor BatchNormReluPool(const torch::Tensor& x, const BatchNormTensors& tensors,
                               BatchNormOptions options, PoolPadding padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_BATCH_NORM_H_
