// The Llama language model. B: sequences. T: their length, at most input.sequence_length.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_

#include <cstdint>
#include <memory>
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
// place, or is negative where there is no loss. With lora.rank, only the adapters train. With
// sharded weights, every forward pass is collective.
class Decoder : public torch::nn::Module {
 public:
  // The matrices are not initialised.
  Decoder(const LlamaConfig& config, torch::Device device, const WeightLayout& layout = {});

  // The values depend only on the seed, and not on the sharding.
  void Initialize(uint64_t seed) const;
  void InitializeAdapters(uint64_t seed) const;

  // Adds all weights but the adapters, under the names of transformers' LlamaForCausalLM. Where one
  // matrix here holds several of those, they are views of its rows.
  void AddWeights(State& state) const;
  void AddAdapters(State& state) const;

  ShardedWeights& weights() { return weights_; }

  // Returns the sum of the tokens' cross-entropies. The adapters drop inputs only with
  // `dropout_keys`, and there must be no other forward pass until backward has run.
  torch::Tensor LossSum(const torch::Tensor& tokens, const torch::Tensor& labels,
                        const torch::Tensor& dropout_keys = {});

  // Returns the [B * T] cross-entropies, without gradients.
  torch::Tensor TokenLosses(const torch::Tensor& tokens, const torch::Tensor& labels);

  // Returns [B * T, vocabulary].
  torch::Tensor Logits(const torch::Tensor& tokens);

  // The state of one sequence that is being generated.
  struct Generation {
    torch::Tensor rotations;
    std::vector<KeyValueCache> blocks;
  };

  // `capacity` is the most tokens that NextLogits will be given in all. It may exceed
  // input.sequence_length.
  Generation BeginGeneration(int64_t capacity) const;

  // Returns the [vocabulary] logits of the token after the [1, T] `tokens`. The first call takes
  // the prompt, and each later call one token.
  torch::Tensor NextLogits(const torch::Tensor& tokens, Generation& generation);

 private:
  // What only some forward passes have.
  struct PassOptions {
    torch::Tensor kept = {};  // As in Positions.
    torch::Tensor dropout_keys = {};
    Generation* generation = nullptr;
  };

  // Returns `use_head(hidden)`, where `hidden` is the last norm's result, with a row for each kept
  // token.
  torch::Tensor Forward(const torch::Tensor& tokens, const PassOptions& options,
                        absl::FunctionRef<torch::Tensor(const torch::Tensor&)> use_head);

  const ModelConfig config_;
  const torch::Tensor rotations_;
  const std::shared_ptr<torch::Tensor> dropout_keys_ = std::make_shared<torch::Tensor>();
  // Its blocks are the embedding, each Block, and the head.
  ShardedWeights weights_;
  Linear embedding_;
  std::vector<Block> blocks_;
  torch::Tensor last_gain_;
  Linear head_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_DECODER_H_
