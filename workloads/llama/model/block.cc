#include "workloads/llama/model/block.h"

#include <cstdint>

#include "common/kernels/attention/attention.h"
#include "common/kernels/linear/linear.h"
#include "common/kernels/rms_norm/rms_norm.h"
#include "common/kernels/rope/rope.h"
#include "common/kernels/swiglu/swiglu.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/module_path.h"

namespace trainmark::llama {

Block::Block(const ModelConfig& config, torch::nn::Module& model, const std::string& prefix,
             ShardedWeights& weights, int index)
    : shape_(config),
      epsilon_(config.norm_epsilon()),
      frees_cheap_activations_(!config.recompute()) {
  const auto add_gain = [&](const char* name) {
    return RegisterAt(model, prefix + name, torch::ones(shape_.width, weights.device()));
  };
  const auto add_layer = [&](const char* name, int64_t out, int64_t in) {
    return weights.Add(prefix + name, out, in, index, FastLinear);
  };
  attention_gain_ = add_gain("input_layernorm.weight");
  qkv_ = add_layer("self_attn.qkv_proj.weight", shape_.qkv_width(), shape_.width);
  attention_output_ = add_layer("self_attn.o_proj.weight", shape_.width, shape_.width);
  mlp_gain_ = add_gain("post_attention_layernorm.weight");
  gate_up_ = add_layer("mlp.gate_up_proj.weight", 2 * shape_.mlp_width, shape_.width);
  down_ = add_layer("mlp.down_proj.weight", shape_.width, shape_.mlp_width);
}

Residual Block::Forward(const Residual& input, const torch::Tensor& rotations) const {
  Residual stream = NormalizeAndProject(input, attention_gain_, qkv_);
  stream.branch = attention_output_(Attend(stream.branch, rotations));
  stream = NormalizeAndProject(stream, mlp_gain_, gate_up_);
  const torch::Tensor gated = SwiGlu(stream.branch);
  const torch::Tensor output = down_(gated);
  if (frees_cheap_activations_) {
    FreeUntilBackward(gated, output, [gate_up = stream.branch] { return SwiGlu(gate_up); });
  }
  return {stream.x, output};
}

Residual Block::NormalizeAndProject(const Residual& input, const torch::Tensor& gain,
                                    const Linear& layer) const {
  const Normalized normalized = AddAndNormalize(input.x, input.branch, gain, epsilon_);
  const torch::Tensor output = layer(normalized.tokens);
  if (frees_cheap_activations_) {
    FreeUntilBackward(normalized.tokens, output, [sum = normalized.sum, gain, epsilon = epsilon_] {
      return AddAndNormalize(sum, /*branch=*/{}, gain, epsilon).tokens;
    });
  }
  return {normalized.sum, output};
}

torch::Tensor Block::Attend(const torch::Tensor& qkv, const torch::Tensor& rotations) const {
  const AttentionHeads heads = SplitAndRotate(
      qkv.view({-1, rotations.size(0), shape_.qkv_width() / shape_.head_width, shape_.head_width}),
      shape_.heads, rotations);
  return CausalAttention(heads.queries, heads.keys, heads.values).flatten(0, 1);
}

}  // namespace trainmark::llama
