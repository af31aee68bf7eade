// One block of the transformer. B: goals. N: tokens of a frame. D: their width.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_

#include <cstdint>

#include "torch/nn/module.h"
#include "workloads/video/kernels/adaptive_norm.h"
#include "workloads/video/model/dense.h"

namespace trainmark::video {

// What passes from block to block.
struct Stream {
  Residual target;  // [B, N, D]
  // [B, context frames * N + SpareTokens(), D]. No block changes it, but each hands it on; see
  // AddAndModulate.
  torch::Tensor context;
};

// Self-attention, attention to the context and an MLP, each modulated and gated by the condition.
class Block {
 public:
  // Registers its parameters in `module`, and leaves them to be initialised.
  Block(torch::nn::Module& module, int64_t width, int64_t heads, torch::Device device);

  // `condition` is [B, D], after its SiLU.
  Stream Forward(const Stream& input, const torch::Tensor& condition) const;

  std::vector<Dense*> layers() {
    return {&self_in_, &self_out_, &cross_in_, &cross_out_, &widen_, &narrow_, &modulation_};
  }

 private:
  torch::Tensor AttendToContext(const torch::Tensor& tokens, const torch::Tensor& context) const;

  int64_t heads_;
  Dense self_in_;
  Dense self_out_;
  Dense cross_in_;
  Dense cross_out_;
  torch::Tensor extra_key_;
  torch::Tensor extra_value_;
  Dense widen_;
  Dense narrow_;
  Dense modulation_;
};

// The `count` vectors that `layer` makes of each condition, each [B, D] fp32.
std::vector<torch::Tensor> Modulations(const Dense& layer, const torch::Tensor& condition,
                                       int64_t count);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_BLOCK_H_
