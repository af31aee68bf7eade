// One block of the transformer. B: goals. N: tokens of a frame. D: their width.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_

#include <cstdint>
#include <string_view>

#include "common/kernels/linear/linear.h"
#include "common/nn/linear.h"
#include "common/parallel/sharded_weights.h"
#include "torch/nn/module.h"
#include "workloads/video/kernels/adaptive_norm.h"

namespace trainmark::video {

// Linear::Register, with the kernel that all of the transformer's layers use.
inline Linear AddLinear(torch::nn::Module& root, std::string_view path,
                        c10::IntArrayRef weight_shape, torch::Device device) {
  return Linear::Register(root, path, weight_shape, device, FastLinear);
}

// The input and output of a block.
struct BlockState {
  Residual target;  // The noisy frame's tokens, [B, N, D].
  // [windows, context frames * N + SpareTokens(), D], normalised. No block changes these values,
  // but each block passes them on, so that ModulateContext accumulates their gradient.
  torch::Tensor context;
};

// Self-attention, cross-attention to the context, and an MLP. The condition shifts and scales the
// input of each, and gates the output.
class Block {
 public:
  // Registers the parameters of block `index` in `model`, without initializing them. The matrices
  // come from `weights`.
  Block(torch::nn::Module& model, ShardedWeights& weights, int index, int64_t width, int64_t heads);

  // `condition` is [B, D], with SiLU already applied.
  BlockState Forward(const BlockState& input, const torch::Tensor& condition) const;

 private:
  torch::Tensor AttendToSelf(const torch::Tensor& tokens) const;
  torch::Tensor AttendToContext(const torch::Tensor& tokens, const torch::Tensor& context) const;

  int64_t heads_;
  Linear self_in_;
  Linear self_out_;
  Linear cross_in_;
  Linear cross_out_;
  torch::Tensor extra_key_;
  torch::Tensor extra_value_;
  Linear mlp_in_;
  Linear mlp_out_;
  Linear modulation_;
};

// Applies `layer` to `condition`, and splits the result into `count` tensors of [B, D] fp32.
std::vector<torch::Tensor> Modulations(const Linear& layer, const torch::Tensor& condition,
                                       int64_t count);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_
