// Convolution and batch norm layers that use the fused kernels. Their tensors have the same names
// as in PyTorch's layers. Activations are [N, C, H, W], stored channels-last.

#ifndef TRAINMARK_COMMON_NN_LAYERS_H_
#define TRAINMARK_COMMON_NN_LAYERS_H_

#include <cstdint>

#include "common/kernels/activation.h"
#include "common/kernels/batch_norm/batch_norm.h"
#include "common/kernels/convolution/convolution.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// A convolution without bias, padded so that the output has ceil(size / stride) pixels a side.
class Conv : public torch::nn::Module {
 public:
  struct Options {
    int64_t in_channels;
    int64_t out_channels;
    int64_t kernel;  // The side of the square kernel, which must be odd.
    int64_t stride = 1;
    // Pads as TensorFlow's "same" does: no more than is needed, with any odd pixel at the bottom
    // and right.
    bool pad_after = false;
  };

  // The weight is not initialised.
  explicit Conv(const Options& options);

  // `x` may have extra channels of zeros. `margin` is the margin that `x` already has, as requested
  // by MarginFor.
  torch::Tensor Forward(const torch::Tensor& x, Margin margin = {}) const {
    return ForwardWith(x, weight_, margin);
  }
  // Like Forward, but with another weight of the same shape.
  torch::Tensor ForwardWith(const torch::Tensor& x, const torch::Tensor& weight,
                            Margin margin = {}) const;

  // Returns how much more padding `x` gets at the bottom and right than at the top and left. A
  // GPU's convolution pads only symmetrically, so the input has to be copied unless it already has
  // this margin.
  Margin MarginFor(const torch::Tensor& x) const;

  const torch::Tensor& weight() const { return weight_; }

 private:
  Padding PaddingFor(int64_t height, int64_t width) const;

  Options options_;
  torch::Tensor weight_;
};

// Batch norm, fused with the residual addition and the ReLU that follow it. Each rank uses its own
// batch statistics.
//
// The forward methods also take the preceding convolution, so that a frozen norm can be folded into
// the convolution's weight. Folding saves a pass over the activations, and avoids saving them for
// backward.
class BatchNorm : public torch::nn::Module {
 public:
  // A frozen norm never changes its running mean, running variance, weight or bias, and registers
  // all four as buffers.
  BatchNorm(int64_t channels, bool frozen, double epsilon = 1e-5);

  // A tensor that may have a margin for the convolution that will read it.
  struct Padded {
    torch::Tensor tensor;
    Margin margin = {};
  };

  // Returns relu(norm(conv(x))). On a GPU the result may have the margin that the convolution
  // `next` needs.
  Padded ConvNormRelu(const Conv& conv, const Padded& x, const Conv* next = nullptr) const;

  // Returns MaxPool(relu(norm(conv(x)))). With `pad_after`, the pool pads an even side only at its
  // end.
  ForkedTensor ConvNormReluPool(const Conv& conv, const torch::Tensor& x, bool pad_after) const;

  // The shortcut of a residual block. Its value is `input` if `conv` is null, and otherwise
  // norm(conv(input)).
  struct Shortcut {
    torch::Tensor input;
    const Conv* conv = nullptr;
    const BatchNorm* norm = nullptr;
  };

  // Returns relu(norm(conv(x)) + shortcut).
  ForkedTensor ConvNormAddRelu(const Conv& conv, const Padded& x, const Shortcut& shortcut) const;

 private:
  struct Folded {
    torch::Tensor unbiased;
    torch::Tensor bias;
  };
  Folded Fold(const Conv& conv, const Padded& x) const;

  // Returns the options for a forward pass, and increments num_batches_tracked if the pass uses
  // batch statistics.
  BatchNormOptions BeginForward() const;

  bool frozen_;
  double epsilon_;
  BatchNormTensors tensors_;
  torch::Tensor batches_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_LAYERS_H_
