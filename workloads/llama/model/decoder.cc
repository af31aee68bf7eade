#include "workloads/llama/model/decoder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "common/device/fast_path.h"
#include "common/kernels/cross_entropy/cross_entropy.h"
#include "common/kernels/rms_norm/rms_norm.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/embedding.h"
#include "common/nn/initialize.h"
#include "common/nn/module_path.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/model/rotations.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

bool IsAdapter(const Parameter& parameter) { return absl::StrContains(parameter.name, ".lora_"); }

// Returns the tensors that a parameter is in Hugging Face's files, with their whole names as
// `path`.
std::vector<LayerPart> PublishedParts(const Parameter& parameter, const Shape& shape) {
  for (Layer& layer : LayersOfBlock(shape)) {
    const size_t prefix = parameter.name.find(layer.path + ".weight");
    if (prefix == std::string::npos) continue;
    for (LayerPart& part : layer.parts)
      part.path = parameter.name.substr(0, prefix) + part.path + ".weight";
    return layer.parts;
  }
  return {{parameter.name, 0, parameter.global_shape[0]}};
}

// Returns the indices of the tokens that some label depends on, which leaves out the padding. The
// result is undefined if that is all of them, and on a GPU, which would have to wait for their
// number.
torch::Tensor NeededTokens(const torch::Tensor& labels) {
  if (ActsAsGpu(labels.device())) return {};
  const torch::Tensor needed = labels.ge(0).flip(1).cumsum(1).flip(1).flatten();
  needed[0] = 1;  // A pass needs at least one token.
  const torch::Tensor indices = needed.nonzero().flatten();
  return indices.numel() < labels.numel() ? indices : torch::Tensor();
}

// `values` has one for each token of the batch, and `kept` is as in Positions.
torch::Tensor KeptOf(const torch::Tensor& values, const torch::Tensor& kept) {
  const torch::Tensor all = values.contiguous().flatten();
  return kept.defined() ? all.index_select(0, kept) : all;
}

// `stream` is a Residual as a list, which lacks the branch before the first block.
Tensors ForwardList(const Block& block, const Positions& positions, KeyValueCache* cache,
                    Tensors stream) {
  stream.resize(2);
  const Residual output = block.Forward({stream[0], stream[1]}, positions, cache);
  return {output.x, output.branch};
}

}  // namespace

Decoder::Decoder(const LlamaConfig& config, torch::Device device, const WeightLayout& layout)
    : config_(config.model()),
      rotations_(
          Rotations(config_.rope(), Shape(config_).head_width, config.input().sequence_length())
              .to(device)),
      weights_(*this, device, layout) {
  const Shape shape(config_);
  const bool frozen = config.lora().rank() > 0;
  if (frozen) weights_.Freeze();
  embedding_ = weights_.Add("model.embed_tokens.weight", shape.vocabulary, shape.width,
                            config_.tied_head() ? ShardedWeights::kEveryBlock : 0);
  for (int i = 0; i < shape.depth; ++i) {
    blocks_.emplace_back(config, *this, BlockPrefix(i), weights_, i + 1, dropout_keys_);
  }
  last_gain_ = RegisterAt(*this, "model.norm.weight", torch::ones(shape.width, device))
                   .set_requires_grad(!frozen);
  head_ = config_.tied_head()
              ? embedding_
              : weights_.Add("lm_head.weight", shape.vocabulary, shape.width, shape.depth + 1);
  weights_.Allocate();
}

void Decoder::Initialize(uint64_t seed) const {
  State state;
  AddWeights(state);
  for (const auto& [name, entry] : state.tensors()) {
    if (entry.value.dim() == 1) continue;
    const bool adds_to_stream =
        name.ends_with("o_proj.weight") || name.ends_with("down_proj.weight");
    const double divisor = adds_to_stream ? std::sqrt(2 * config_.depth()) : 1;
    FillNormal(entry.value, config_.initial_deviation() / divisor, seed, name,
               entry.rows ? entry.rows->first : 0);
  }
}

// As in PEFT, the B matrices stay zero.
void Decoder::InitializeAdapters(uint64_t seed) const {
  for (const Parameter& parameter : weights_.Parameters()) {
    if (!parameter.name.ends_with(".lora_A.weight")) continue;
    FillUniform(parameter.local, 1 / std::sqrt(parameter.local.size(1)), seed, parameter.name);
  }
}

void Decoder::AddWeights(State& state) const {
  for (const Parameter& parameter : weights_.Parameters()) {
    if (IsAdapter(parameter)) continue;
    for (const LayerPart& part : PublishedParts(parameter, Shape(config_))) {
      // Where the part starts, counted from the first row that this rank holds.
      const int64_t start = part.first_output - parameter.first_row;
      const int64_t end = start + part.outputs;
      std::optional<State::Rows> rows = State::RowsOf(parameter);
      if (rows)
        rows = {std::clamp<int64_t>(-start, 0, part.outputs), part.outputs, rows->is_repeat};
      state.Add(
          part.path,
          parameter.local.detach().slice(0, std::max<int64_t>(start, 0), std::max<int64_t>(end, 0)),
          rows);
    }
  }
}

void Decoder::AddAdapters(State& state) const {
  for (const Parameter& parameter : weights_.Parameters()) {
    if (IsAdapter(parameter)) state.Add(parameter.name, parameter.local);
  }
}

torch::Tensor Decoder::LossSum(const torch::Tensor& tokens, const torch::Tensor& labels,
                               const torch::Tensor& dropout_keys) {
  const torch::Tensor kept = NeededTokens(labels);
  return Forward(tokens, {kept, dropout_keys}, [&](const torch::Tensor& hidden) {
    return HeadCrossEntropy(hidden, head_.weight, head_.matrix().values(), KeptOf(labels, kept));
  });
}

torch::Tensor Decoder::TokenLosses(const torch::Tensor& tokens, const torch::Tensor& labels) {
  const torch::NoGradGuard no_grad;
  const torch::Tensor kept = NeededTokens(labels);
  torch::Tensor losses = Forward(tokens, {kept}, [&](const torch::Tensor& hidden) {
    return HeadTokenLosses(hidden, head_.matrix().values(), KeptOf(labels, kept));
  });
  return kept.defined() ? losses.new_zeros(labels.numel()).index_copy_(0, kept, losses) : losses;
}

torch::Tensor Decoder::Logits(const torch::Tensor& tokens) { return Forward(tokens, {}, head_); }

Decoder::Generation Decoder::BeginGeneration(int64_t capacity) const {
  return {Rotations(config_.rope(), Shape(config_).head_width, capacity).to(weights_.device()),
          std::vector(blocks_.size(), KeyValueCache{capacity})};
}

torch::Tensor Decoder::NextLogits(const torch::Tensor& tokens, Generation& generation) {
  const torch::NoGradGuard no_grad;
  return Forward(tokens, {.generation = &generation},
                 [&](const torch::Tensor& hidden) { return head_(hidden[-1]); });
}

torch::Tensor Decoder::Forward(const torch::Tensor& tokens, const PassOptions& options,
                               absl::FunctionRef<torch::Tensor(const torch::Tensor&)> use_head) {
  const auto& [kept, dropout_keys, generation] = options;
  *dropout_keys_ = dropout_keys.defined() ? KeptOf(dropout_keys, kept) : dropout_keys;
  int index = 0;
  Tensors stream = weights_.RunBlock(
      index++, [&]() -> Tensors { return {Embed(KeptOf(tokens, options.kept), embedding_)}; });
  const torch::Tensor rotations =
      generation != nullptr
          ? generation->rotations.narrow(0, generation->blocks[0].length, tokens.size(1))
          : rotations_.narrow(0, 0, tokens.size(1));
  const Positions positions = {tokens.size(0), rotations, kept};
  for (const Block& block : blocks_) {
    KeyValueCache* cache = generation != nullptr ? &generation->blocks[index - 1] : nullptr;
    const auto forward = [&block, positions, cache](const Tensors& input) {
      return ForwardList(block, positions, cache, input);
    };
    stream = weights_.RunBlock(index++, [&] {
      return config_.recompute() ? WithActivationCheckpointing(forward, stream) : forward(stream);
    });
  }
  return weights_.RunBlock(index, [&]() -> Tensors {
    return {
        use_head(AddAndNormalize(stream[0], stream[1], last_gain_, config_.norm_epsilon()).tokens)};
  })[0];
}

}  // namespace trainmark::llama
