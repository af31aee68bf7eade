// Layers over the fast kernels, with the tensor names of PyTorch's. Activations are [N, C, H, W],
// kept channels-last.

#ifndef TRAINMARK_COMMON_NN_LAYERS_H_
#define TRAINMARK_COMMON_NN_LAYERS_H_

#include <cstdint>

#include "common/kernels/activation.h"
#include "common/kernels/batch_norm.h"
#include "common/kernels/convolution.h"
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

  // `x` may have further channels of zeros, and the `margin` that MarginFor asked for.
  torch::Tensor Forward(const torch::Tensor& x, Margin margin = {}) const {
    return ForwardWith(x, weight_, margin);
  }
  // With another weight of the same shape.
  torch::Tensor ForwardWith(const torch::Tensor& x, const torch::Tensor& weight,
                            Margin margin = {}) const;

  // By how much it pads such an input more after than before. A GPU's convolution cannot, so the
  // input would be copied unless it came with that margin.
  Margin MarginFor(const torch::Tensor& x) const;

  const torch::Tensor& weight() const { return weight_; }

 private:
  Padding PaddingFor(int64_t height, int64_t width) const;

  Options options_;
  torch::Tensor weight_;
};

// Batch norm, with the addition and the ReLU that follow it. Each rank uses its own statistics.
class BatchNorm : public torch::nn::Module {
 public:
  // A frozen one keeps its statistics, scale and bias as they are. All four are buffers.
  BatchNorm(int64_t channels, bool frozen, double epsilon = 1e-5);

  // A frozen norm is folded into the weight of the convolution before it, which saves a pass over
  // the activations and keeping them for backward.

  // A tensor that may have a margin for the convolution that will read it.
  struct Padded {
    torch::Tensor tensor;
    Margin margin = {};
  };

  // relu(norm(conv(x))), for `next` to read.
  Padded Activate(const Conv& conv, const Padded& x, const Conv* next = nullptr) const;

  // The same and then MaxPool. With `pad_after`, an even side is padded only at its end.
  Forked ActivateAndPool(const Conv& conv, const torch::Tensor& x, bool pad_after) const;

  // What a residual block adds: `input`, or with a `conv`, norm(conv(input)).
  struct Shortcut {
    torch::Tensor input;
    const Conv* conv = nullptr;
    const BatchNorm* norm = nullptr;
  };

  // relu(norm(conv(x)) + shortcut).
  Forked Join(const Conv& conv, const Padded& x, const Shortcut& shortcut) const;

 private:
  struct Folded {
    torch::Tensor unbiased;
    torch::Tensor bias;
  };
  Folded Fold(const Conv& conv, const Padded& x) const;

  // Those of the next call, which this counts.
  BatchNormOptions StartCall() const;

  bool frozen_;
  double epsilon_;
  BatchNormTensors tensors_;
  torch::Tensor batches_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_LAYERS_H_
