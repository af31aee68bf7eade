#include "workloads/video/model/block.h"

#include <vector>

#include "common/kernels/attention/attention.h"
#include "common/kernels/gelu/gelu.h"
#include "common/nn/module_path.h"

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

Block::Block(torch::nn::Module& module, int64_t width, int64_t heads, torch::Device device)
    : heads_(heads),
      self_in_(AddLinear(module, "attn.qkv", {3 * width, width}, device)),
      self_out_(AddLinear(module, "attn.proj", {width, width}, device)),
      cross_out_(AddLinear(module, "cttn.out_proj", {width, width}, device)),
      mlp_in_(AddLinear(module, "mlp.fc1", {4 * width, width}, device)),
      mlp_out_(AddLinear(module, "mlp.fc2", {width, 4 * width}, device)),
      modulation_(AddLinear(module, "adaLN_modulation.1", {kVectors * width, width}, device)) {
  const auto add = [&](const char* name, c10::IntArrayRef shape) {
    return ModuleAt(module, "cttn").register_parameter(name, torch::empty(shape, device));
  };
  cross_in_ = {add("in_proj_weight", {3 * width, width}), add("in_proj_bias", 3 * width),
               FastLinear};
  extra_key_ = add("bias_k", {1, 1, width});
  extra_value_ = add("bias_v", {1, 1, width});
}

BlockState Block::Forward(const BlockState& input, const torch::Tensor& condition) const {
  const std::vector<torch::Tensor> v = Modulations(modulation_, condition, kVectors);
  Modulated x = AddAndModulate(input.target, v[kSelfShift], v[kSelfScale]);
  x = AddAndModulate({x.sum, self_out_(SelfAttention(self_in_(x.tokens), heads_)), v[kSelfGate]},
                     v[kCrossShift], v[kCrossScale]);
  const Modulated context = AddAndModulate({input.context}, v[kContextShift], v[kContextScale]);
  x = AddAndModulate({x.sum, AttendToContext(x.tokens, context.tokens), v[kCrossGate]},
                     v[kMlpShift], v[kMlpScale]);
  return {{x.sum, mlp_out_(Gelu(mlp_in_(x.tokens))), v[kMlpGate]}, context.sum};
}

torch::Tensor Block::AttendToContext(const torch::Tensor& tokens,
                                     const torch::Tensor& context) const {
  const int64_t width = tokens.size(2);
  const auto weights = cross_in_.WeightToUse().split_with_sizes({width, 2 * width});
  const auto biases = cross_in_.bias.split_with_sizes({width, 2 * width});
  const torch::Tensor pairs = Linear{weights[1], biases[1], cross_in_.kernel}(context);
  const torch::Tensor extra = torch::cat({extra_key_, extra_value_}, 2);
  return cross_out_(MultiHeadAttention(Linear{weights[0], biases[0], cross_in_.kernel}(tokens),
                                       pairs, heads_, extra));
}

std::vector<torch::Tensor> Modulations(const Linear& layer, const torch::Tensor& condition,
                                       int64_t count) {
  const torch::Tensor vectors = layer(condition).unflatten(1, {count, -1}).transpose(0, 1);
  return vectors.contiguous().to(torch::kFloat).unbind();
}

}  // namespace trainmark::video
