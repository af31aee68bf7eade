#include "workloads/llama/model/block.h"

#include <cstdint>
#include <vector>

#include "common/kernels/attention/attention.h"
#include "common/kernels/fp8/fp8_linear.h"
#include "common/kernels/linear/linear.h"
#include "common/kernels/rms_norm/rms_norm.h"
#include "common/kernels/rope/rope.h"
#include "common/kernels/swiglu/swiglu.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/lora.h"
#include "common/nn/module_path.h"
#include "workloads/llama/model/layers.h"

namespace trainmark::llama {
namespace {

void Append(const AttentionHeads& heads, KeyValueCache& cache) {
  const auto append = [&](const torch::Tensor& more, torch::Tensor& all) {
    if (!all.defined()) all = more.new_empty({1, cache.capacity, more.size(2), more.size(3)});
    all.narrow(1, cache.length, more.size(1)).copy_(more);
  };
  append(heads.keys, cache.keys);
  append(heads.values, cache.values);
  cache.length += heads.keys.size(1);
}

// `queries` is one token's [1, 1, heads, W]. The heads of a group attend like so many tokens of one
// head, so that the group's keys are read once. Returns [1, heads * W].
torch::Tensor AttendToCache(const torch::Tensor& queries, const KeyValueCache& cache) {
  const auto by_head = [&](const torch::Tensor& all) {
    return all.narrow(1, 0, cache.length).transpose(1, 2);
  };
  return torch::scaled_dot_product_attention(
             queries.reshape({1, cache.keys.size(2), -1, queries.size(3)}), by_head(cache.keys),
             by_head(cache.values))
      .reshape({1, -1});
}

}  // namespace

Block::Block(const LlamaConfig& config, torch::nn::Module& model, const std::string& prefix,
             ShardedWeights& weights, int index,
             const std::shared_ptr<const torch::Tensor>& dropout_keys)
    : shape_(config.model()),
      epsilon_(config.model().norm_epsilon()),
      frees_cheap_activations_(!config.model().recompute()) {
  const LoraConfig& lora = config.lora();
  const auto add_gain = [&](const char* name) {
    return RegisterAt(model, prefix + name, torch::ones(shape_.width, weights.device()))
        .set_requires_grad(lora.rank() == 0);
  };
  const auto add_layer = [&](const Layer& layer) {
    Linear linear = weights.Add(prefix + layer.path + ".weight", layer.outputs(), layer.inputs,
                                index, weights.in_fp8() ? Fp8Linear : FastLinear);
    std::vector<LowRankAdapter::Part> parts;
    for (const LayerPart& part : layer.AdaptedParts(lora)) {
      parts.push_back({prefix + part.path, part.first_output, part.outputs});
    }
    if (parts.empty()) return linear;
    linear.adapter =
        LowRankAdapter(model, parts, layer.inputs,
                       {lora.rank(), lora.alpha(), lora.dropout(), dropout_keys}, weights.device());
    return linear;
  };
  const std::vector<Layer> layers = LayersOfBlock(shape_);
  attention_gain_ = add_gain("input_layernorm.weight");
  qkv_ = add_layer(layers[0]);
  attention_output_ = add_layer(layers[1]);
  mlp_gain_ = add_gain("post_attention_layernorm.weight");
  gate_up_ = add_layer(layers[2]);
  down_ = add_layer(layers[3]);
}

// A frozen layer keeps no input for backward, and one in FP8 keeps a copy of its own.
bool Block::ShouldFreeInputOf(const Linear& layer) const {
  return frees_cheap_activations_ &&
         (layer.adapter || (layer.weight.requires_grad() && layer.kernel != Fp8Linear));
}

// Whether `layer` can be fused into the operator before it, which then recomputes the layer's input
// in backward.
bool Block::CanFuse(const Linear& layer) const {
  return !layer.adapter && layer.kernel == FastLinear && ShouldFreeInputOf(layer);
}

Residual Block::Forward(const Residual& input, const Positions& positions,
                        KeyValueCache* cache) const {
  Residual stream = NormalizeAndProject(input, attention_gain_, qkv_);
  stream.branch = attention_output_(Attend(stream.branch, positions, cache));
  stream = NormalizeAndProject(stream, mlp_gain_, gate_up_);
  return {stream.x, GateAndProject(stream.branch)};
}

torch::Tensor Block::GateAndProject(const torch::Tensor& gate_up) const {
  if (CanFuse(down_)) {
    if (const auto fused = FusedSwiGluAndProject(gate_up, down_.matrix())) return *fused;
  }
  const torch::Tensor gated = SwiGlu(gate_up);
  torch::Tensor output = down_(gated);
  if (ShouldFreeInputOf(down_)) {
    FreeUntilBackward(gated, output, [gate_up] { return SwiGlu(gate_up); });
  }
  return output;
}

Residual Block::NormalizeAndProject(const Residual& input, const torch::Tensor& gain,
                                    const Linear& layer) const {
  if (CanFuse(layer)) {
    const auto fused =
        FusedNormalizeAndProject(input.x, input.branch, gain, epsilon_, layer.matrix());
    if (fused) return {fused->sum, fused->tokens};
  }
  const Normalized normalized = AddAndNormalize(input.x, input.branch, gain, epsilon_);
  const torch::Tensor output = layer(normalized.tokens);
  if (ShouldFreeInputOf(layer)) {
    FreeUntilBackward(normalized.tokens, output, [sum = normalized.sum, gain, epsilon = epsilon_] {
      return AddAndNormalize(sum, /*branch=*/{}, gain, epsilon).tokens;
    });
  }
  return {normalized.sum, output};
}

torch::Tensor Block::Attend(torch::Tensor qkv, const Positions& positions,
                            KeyValueCache* cache) const {
  const auto& [sequences, rotations, kept] = positions;
  if (kept.defined()) {
    qkv = qkv.new_zeros({sequences * rotations.size(0), qkv.size(1)}).index_copy_(0, kept, qkv);
  }
  const AttentionHeads heads = SplitAndRotate(
      qkv.view({-1, rotations.size(0), shape_.qkv_width() / shape_.head_width, shape_.head_width}),
      shape_.heads, rotations);
  const bool continues = cache != nullptr && cache->length > 0;
  if (cache != nullptr) Append(heads, *cache);
  if (continues) return AttendToCache(heads.queries, *cache);
  torch::Tensor all = CausalAttention(heads.queries, heads.keys, heads.values).flatten(0, 1);
  return kept.defined() ? all.index_select(0, kept) : all;
}

}  // namespace trainmark::llama
