// Layers over the fast kernels, with the tensor names of PyTorch's. Activations are [N, C, H, W],
// kept channels-last.

#ifndef TRAINMARK_COMMON_NN_LAYERS_H_
#define TRAINMARK_COMMON_NN_LAYERS_H_

#include <cstdint>

#include "common/kernels/batch_norm.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// A convolution without bias, padded so that the output has ceil(size / stride) pixels a side.
class Conv : public torch::nn::Module {
 public:
  struct Options {
    int64_t in_channels;
    int64_t out_channels;
    int64_t kernel;  // Odd.
    int64_t stride = 1;
    // Pads no more than is needed, and more after than before, as TensorFlow's "same" does.
    bool pad_after = false;
  };

  // The weight is not initialised.
  explicit Conv(const Options& options);

  torch::Tensor Forward(const torch::Tensor& x) const { return ForwardWith(x, weight_); }
  // With another weight of the same shape.
  torch::Tensor ForwardWith(const torch::Tensor& x, const torch::Tensor& weight) const;

  const torch::Tensor& weight() const { return weight_; }

 private:
  Options options_;
  torch::Tensor weight_;
};

// Batch norm, with the addition and the ReLU that follow it. Each rank uses its own statistics.
class BatchNorm : public torch::nn::Module {
 public:
  // A frozen one keeps its statistics, scale and bias as they are. All four are buffers.
  BatchNorm(int64_t channels, bool frozen, double epsilon = 1e-5);

  // norm(conv(x)) + residual, and then the ReLU if there is one. A frozen norm is folded into the
  // convolution's weight, which saves a pass over the activations and keeping them for backward.
  torch::Tensor After(const Conv& conv, const torch::Tensor& x, bool relu,
                      const torch::Tensor& residual = {}) const;

 private:
  torch::Tensor Apply(const torch::Tensor& x, const torch::Tensor& residual, bool relu) const;

  bool frozen_;
  double epsilon_;
  BatchNormTensors tensors_;
  torch::Tensor batches_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_LAYERS_H_
