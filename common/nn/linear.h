// The fully connected layer of every model.

#ifndef TRAINMARK_COMMON_NN_LINEAR_H_
#define TRAINMARK_COMMON_NN_LINEAR_H_

#include <functional>
#include <string_view>

#include "common/kernels/linear/weight.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// The function that computes a Linear. Variants of the layer, such as one with a fused activation,
// supply their own.
//   input: [N, in]. weight: [out, in]. bias: [out], or undefined. Returns [N, out].
using LinearKernel = torch::Tensor (*)(const torch::Tensor& input, const Weight& weight,
                                       const torch::Tensor& bias);

// The default kernel, which calls torch::linear.
torch::Tensor LibTorchLinear(const torch::Tensor& input, const Weight& weight,
                             const torch::Tensor& bias);

// Maps [..., in] to [..., out]. Copies of a Linear share its parameters.
//
//   const Linear head = Linear::Register(model, "head.fc", {classes, width}, device);
//   FillNormal(head.weight, 0.01, seed, "head.fc");
//   const torch::Tensor logits = head(features);
struct Linear {
  // Registers the parameters "<path>.weight", which is not initialised, and "<path>.bias", which is
  // zero.
  static Linear Register(torch::nn::Module& root, std::string_view path,
                         c10::IntArrayRef weight_shape, torch::Device device = torch::kCPU,
                         LinearKernel kernel = LibTorchLinear);

  torch::Tensor operator()(const torch::Tensor& x) const;

  // Returns the weight as the [out, in] matrix that kernels take.
  Weight matrix() const { return {weight.flatten(1), rounded}; }

  torch::Tensor weight;  // [out, ...], where the other dimensions together make up `in`.
  torch::Tensor bias;    // [out], or undefined.
  LinearKernel kernel = LibTorchLinear;
  // An optional [out, in] copy of the weight in autocast's type, so that forward passes need not
  // convert the weight. Either AdamW keeps the copy up to date, or ShardedWeights gathers it. In
  // the second case `weight` has no values of its own, and only receives the gradient.
  torch::Tensor rounded = {};
  // If set, it takes the [N, in] input and the kernel's [N, out] output, and returns the layer's
  // output. See LowRankAdapter.
  std::function<torch::Tensor(const torch::Tensor& input, const torch::Tensor& output)> adapter =
      {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_LINEAR_H_
