// The Llama language model. B: sequences. T: their length, at most input.sequence_length.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/checkpoint/state.h"
#include "common/nn/linear.h"
#include "common/parallel/sharded_weights.h"
#include "torch/nn/module.h"
#include "torch/types.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/model/block.h"

namespace trainmark::llama {

// `tokens` and `labels` are [B, T] int64. Each label is the token that follows the one in its
// place. With sharded weights, every forward pass is collective.
class Decoder : public torch::nn::Module {
 public:
  // The matrices are not initialised.
  Decoder(const LlamaConfig& config, torch::Device device, const WeightLayout& layout = {});

  // The values depend only on the seed, and not on the sharding.
  void Initialize(uint64_t seed) const;

  // Adds the weights under the names of transformers' LlamaForCausalLM. Where one matrix here holds
  // several of those, they are views of its rows.
  void AddWeights(State& state) const;

  ShardedWeights& weights() { return weights_; }

  // Returns the sum of the tokens' cross-entropies.
  torch::Tensor LossSum(const torch::Tensor& tokens, const torch::Tensor& labels);

  // Returns the [B * T] cross-entropies, without gradients.
  torch::Tensor TokenLosses(const torch::Tensor& tokens, const torch::Tensor& labels);

  // Returns [B * T, vocabulary].
  torch::Tensor Logits(const torch::Tensor& tokens);

 private:
  // Returns `use_head(hidden)`, where `hidden` is the last norm's [B * T, width] result.
  torch::Tensor Forward(const torch::Tensor& tokens,
                        absl::FunctionRef<torch::Tensor(const torch::Tensor&)> use_head);

  const ModelConfig config_;
  const torch::Tensor rotations_;
  // Its blocks are the embedding, each Block, and the head.
  ShardedWeights weights_;
  Linear embedding_;
  std::vector<Block> blocks_;
  torch::Tensor last_gain_;
  Linear head_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_
