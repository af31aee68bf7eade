#include "workloads/video/model/block.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/device/fast_path.h"
#include "common/kernels/attention/attention.h"
#include "common/kernels/fp8/fp8_linear.h"
#include "common/nn/module_path.h"
#include "workloads/video/kernels/context.h"
#include "workloads/video/kernels/projection.h"

namespace trainmark::video {
namespace {

// In the order of the modulation's outputs.
enum ModulationIndex {
  kSelfShift,
  kSelfScale,
  kSelfGate,
  kContextShift,
  kContextScale,
  kCrossShift,
  kCrossScale,
  kCrossGate,
  kMlpShift,
  kMlpScale,
  kMlpGate,
  kVectors
};

}  // namespace

Block::Block(torch::nn::Module& model, ShardedWeights& weights, int index, int64_t width,
             int64_t heads)
    : heads_(heads) {
  const std::string prefix = absl::StrCat("blocks.", index, ".");
  const auto add_vector = [&](const std::string& name, c10::IntArrayRef shape) {
    return RegisterAt(model, prefix + name, torch::zeros(shape, weights.device()));
  };
  const auto add_layer = [&](const std::string& stem, int64_t out, int64_t in) {
    Linear layer = weights.Add(absl::StrCat(prefix, stem, "weight"), out, in, index,
                               weights.in_fp8() ? Fp8Linear : FastLinear);
    layer.bias = add_vector(stem + "bias", out);
    return layer;
  };
  self_in_ = add_layer("attn.qkv.", 3 * width, width);
  self_out_ = add_layer("attn.proj.", width, width);
  cross_out_ = add_layer("cttn.out_proj.", width, width);
  mlp_in_ = add_layer("mlp.fc1.", 4 * width, width);
  mlp_out_ = add_layer("mlp.fc2.", width, 4 * width);
  modulation_ = add_layer("adaLN_modulation.1.", kVectors * width, width);
  // It has only one row for each sample, and an error in it would shift every token.
  modulation_.kernel = FastLinear;
  cross_in_ = add_layer("cttn.in_proj_", 3 * width, width);
  extra_key_ = add_vector("cttn.bias_k", {1, 1, width});
  extra_value_ = add_vector("cttn.bias_v", {1, 1, width});
}

BlockState Block::Forward(const BlockState& input, const torch::Tensor& condition) const {
  const std::vector<torch::Tensor> v = Modulations(modulation_, condition, kVectors);
  Modulated x = AddAndModulate(input.target, v[kSelfShift], v[kSelfScale]);
  x = AddAndModulate({x.sum, AttendToSelf(x.tokens), v[kSelfGate]}, v[kCrossShift], v[kCrossScale]);
  const ModulatedContext context =
      ModulateContext(input.context, v[kContextShift], v[kContextScale]);
  x = AddAndModulate({x.sum, AttendToContext(x.tokens, context.tokens), v[kCrossGate]},
                     v[kMlpShift], v[kMlpScale]);
  return {{x.sum, mlp_out_(ProjectAndGelu(mlp_in_, x.tokens)), v[kMlpGate]}, context.normalized};
}

// A CPU's attention kernel reads its inputs where the projection left them, and a GPU's takes them
// apart.
torch::Tensor Block::AttendToSelf(const torch::Tensor& tokens) const {
  if (!ActsAsGpu(tokens.device())) return self_out_(SelfAttention(self_in_(tokens), heads_));
  const std::vector<torch::Tensor> qkv = ProjectAndSplit(self_in_, tokens, 3);
  return self_out_(LibTorchAttention(qkv[0], qkv[1], qkv[2], heads_));
}

torch::Tensor Block::AttendToContext(const torch::Tensor& tokens,
                                     const torch::Tensor& context) const {
  const int64_t width = tokens.size(2);
  const auto split = [&](const torch::Tensor& all) {
    return all.defined() ? all.split_with_sizes({width, 2 * width}) : Tensors(2);
  };
  const Tensors weights = split(cross_in_.weight);
  const Tensors biases = split(cross_in_.bias);
  const Tensors rounded = split(cross_in_.rounded);
  const torch::Tensor queries = Linear{weights[0], biases[0], cross_in_.kernel, rounded[0]}(tokens);
  const Linear keys_values = {weights[1], biases[1], cross_in_.kernel, rounded[1]};
  const torch::Tensor extra = torch::cat({extra_key_, extra_value_}, 2);
  if (!ActsAsGpu(tokens.device()))
    return cross_out_(MultiHeadAttention(queries, keys_values(context), heads_, extra));
  const std::vector<torch::Tensor> halves = ProjectAndSplit(keys_values, context, 2, extra);
  return cross_out_(LibTorchAttention(queries, halves[0], halves[1], heads_));
}

std::vector<torch::Tensor> Modulations(const Linear& layer, const torch::Tensor& condition,
                                       int64_t count) {
  const torch::Tensor vectors = layer(condition).unflatten(1, {count, -1}).transpose(0, 1);
  return vectors.contiguous().to(torch::kFloat).unbind();
}

}  // namespace trainmark::video
