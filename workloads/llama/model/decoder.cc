#include "workloads/llama/model/decoder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/kernels/cross_entropy/cross_entropy.h"
#include "common/kernels/rms_norm/rms_norm.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/embedding.h"
#include "common/nn/initialize.h"
#include "common/nn/module_path.h"
#include "workloads/llama/model/rotations.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

// Consecutive rows of a parameter, which are a tensor of their own in Hugging Face's files.
struct PublishedPart {
  std::string name;
  int64_t rows;
};

std::vector<PublishedPart> PublishedParts(const Parameter& parameter, const Shape& shape) {
  const auto part = [&](const char* joined, const char* own, int64_t rows) {
    return PublishedPart{absl::StrReplaceAll(parameter.name, {{joined, own}}), rows};
  };
  if (absl::StrContains(parameter.name, "qkv_")) {
    return {part("qkv_", "q_", shape.width), part("qkv_", "k_", shape.key_width()),
            part("qkv_", "v_", shape.key_width())};
  }
  if (absl::StrContains(parameter.name, "gate_up_")) {
    return {part("gate_up_", "gate_", shape.mlp_width), part("gate_up_", "up_", shape.mlp_width)};
  }
  return {{parameter.name, parameter.global_shape[0]}};
}

// `stream` is a Residual as a list, which lacks the branch before the first block.
Tensors ForwardList(const Block& block, const torch::Tensor& rotations, Tensors stream) {
  stream.resize(2);
  const Residual output = block.Forward({stream[0], stream[1]}, rotations);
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
  embedding_ = weights_.Add("model.embed_tokens.weight", shape.vocabulary, shape.width,
                            config_.tied_head() ? ShardedWeights::kEveryBlock : 0);
  for (int i = 0; i < shape.depth; ++i) {
    blocks_.emplace_back(config_, *this, absl::StrCat("model.layers.", i, "."), weights_, i + 1);
  }
  last_gain_ = RegisterAt(*this, "model.norm.weight", torch::ones(shape.width, device));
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

void Decoder::AddWeights(State& state) const {
  for (const Parameter& parameter : weights_.Parameters()) {
    // Where the part starts, counted from the first row that this rank holds.
    int64_t start = -parameter.first_row;
    for (const PublishedPart& part : PublishedParts(parameter, Shape(config_))) {
      std::optional<State::Rows> rows = State::RowsOf(parameter);
      if (rows) rows = {std::clamp<int64_t>(-start, 0, part.rows), part.rows, rows->is_repeat};
      const int64_t end = start + part.rows;
      state.Add(
          part.name,
          parameter.local.detach().slice(0, std::max<int64_t>(start, 0), std::max<int64_t>(end, 0)),
          rows);
      start = end;
    }
  }
}

torch::Tensor Decoder::LossSum(const torch::Tensor& tokens, const torch::Tensor& labels) {
  return Forward(tokens, [&](const torch::Tensor& hidden) {
    return HeadCrossEntropy(hidden, head_.weight, head_.values(), labels.contiguous().flatten());
  });
}

torch::Tensor Decoder::TokenLosses(const torch::Tensor& tokens, const torch::Tensor& labels) {
  const torch::NoGradGuard no_grad;
  return Forward(tokens, [&](const torch::Tensor& hidden) {
    return HeadTokenLosses(hidden, head_.values(), labels.contiguous().flatten());
  });
}

torch::Tensor Decoder::Logits(const torch::Tensor& tokens) { return Forward(tokens, head_); }

torch::Tensor Decoder::Forward(const torch::Tensor& tokens,
                               absl::FunctionRef<torch::Tensor(const torch::Tensor&)> use_head) {
  int index = 0;
  Tensors stream = weights_.RunBlock(
      index++, [&]() -> Tensors { return {Embed(tokens.contiguous().flatten(), embedding_)}; });
  const torch::Tensor rotations = rotations_.slice(0, 0, tokens.size(1));
  for (const Block& block : blocks_) {
    const auto forward = [&block, rotations](const Tensors& input) {
      return ForwardList(block, rotations, input);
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
