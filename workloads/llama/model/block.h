// One block of the decoder: causal attention with grouped queries, and an MLP with SwiGLU. Each
// reads a normalised copy of the residual stream and adds to it. N: the tokens of all sequences.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_BLOCK_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_BLOCK_H_

#include <memory>
#include <string>

#include "common/nn/linear.h"
#include "common/parallel/sharded_weights.h"
#include "torch/nn/module.h"
#include "torch/types.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {

// The residual stream, whose value is x + branch. The addition is left to the next norm.
struct Residual {
  torch::Tensor x;            // [N, width] fp32.
  torch::Tensor branch = {};  // [N, width], or undefined before the first block.
};

// One block's keys and values for the tokens of one sequence so far.
struct KeyValueCache {
  int64_t capacity;
  int64_t length = 0;
  torch::Tensor keys = {};  // [1, capacity, key and value heads, head width], made on first use.
  torch::Tensor values = {};
};

// Where the stream's N tokens lie in a batch of sequences of one length.
struct Positions {
  int64_t sequences;
  torch::Tensor rotations;  // A row for each position of a sequence.
  // The [N] indices of the tokens within the flattened batch, or undefined if the stream has all.
  torch::Tensor kept = {};
};

// Queries, keys and values come from one matrix, "self_attn.qkv_proj", and the MLP's gates and
// values from another, "mlp.gate_up_proj".
class Block {
 public:
  // Registers the block's parameters in `model`, with names that start with `prefix`. The matrices
  // are those of block `index` in `weights`, and are not initialised. `dropout_keys` is for the
  // adapters.
  Block(const LlamaConfig& config, torch::nn::Module& model, const std::string& prefix,
        ShardedWeights& weights, int index,
        const std::shared_ptr<const torch::Tensor>& dropout_keys);

  // With a `cache` there is one sequence,
  // which is added to it. Once the cache has tokens, the sequence must be the one token after them.
  Residual Forward(const Residual& input, const Positions& positions,
                   KeyValueCache* cache = nullptr) const;

 private:
  // Returns the stream's value as `x`, and `layer` of its norm as `branch`.
  Residual NormalizeAndProject(const Residual& input, const torch::Tensor& gain,
                               const Linear& layer) const;
  torch::Tensor GateAndProject(const torch::Tensor& gate_up) const;
  torch::Tensor Attend(torch::Tensor qkv, const Positions& positions, KeyValueCache* cache) const;
  bool ShouldFreeInputOf(const Linear& layer) const;
  bool CanFuse(const Linear& layer) const;

  Shape shape_;
  double epsilon_;
  // Whether the results of the norms and of SwiGLU are computed again in backward. That saves a
  // third of the activations' memory, for about 2% of a GPU's time by the cost meter.
  bool frees_cheap_activations_;
  torch::Tensor attention_gain_;
  Linear qkv_;
  Linear attention_output_;
  torch::Tensor mlp_gain_;
  Linear gate_up_;
  Linear down_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_BLOCK_H_
