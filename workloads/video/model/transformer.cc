#include "workloads/video/model/transformer.h"

#include <cmath>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/initialize.h"
#include "common/nn/module_path.h"
#include "workloads/video/kernels/context.h"
#include "workloads/video/kernels/projection.h"

namespace trainmark::video {
namespace {

constexpr int64_t kFrequencies = 128;
constexpr double kOffsetUnit = 128;  // Offsets are divided by this many frames.

// Activation checkpointing and sharding take a block's state as a list. The first block's input has
// no branch and gate.
Tensors ToList(const BlockState& state) {
  if (!state.target.branch.defined()) return {state.context, state.target.x};
  return {state.context, state.target.x, state.target.branch, state.target.gate};
}

BlockState FromList(Tensors list) {
  list.resize(4);
  return {{list[1], list[2], list[3]}, list[0]};
}

Tensors ForwardWithCheckpointing(const Block& block, const BlockState& input,
                                 const torch::Tensor& condition) {
  Tensors inputs = ToList(input);
  inputs.insert(inputs.begin(), condition);
  const auto run = [&block](const Tensors& in) {
    return ToList(block.Forward(FromList({in.begin() + 1, in.end()}), in[0]));
  };
  return WithActivationCheckpointing(run, inputs);
}

}  // namespace

Transformer::Transformer(const VideoConfig& config, torch::Device device,
                         const WeightLayout& layout)
    : config_(config.model()),
      shape_(config),
      weights_(std::make_unique<ShardedWeights>(*this, device, layout)) {
  const int64_t width = config_.width();
  const int64_t patch = config_.patch();
  positions_ = register_parameter(
      "pos_embed", torch::empty({config_.context_frames() + 1, shape_.tokens, width}, device));
  const std::vector<int64_t> projection = {width, shape_.channels, patch, patch};
  patches_ = AddLinear(*this, "x_embedder.proj", projection, device);
  if (config_.last_frame_skip()) skip_ = AddLinear(*this, "last_frame.proj", projection, device);
  timestep_ = AddEmbedder("t_embedder", width, device);
  offset_ = AddEmbedder("time_embedder", width, device);
  if (config_.actions()) {
    action_ = {AddEmbedder("y_embedder.x_emb", width / 3, device),
               AddEmbedder("y_embedder.y_emb", width / 3, device),
               AddEmbedder("y_embedder.angle_emb", width - width / 3 * 2, device)};
  }
  blocks_.reserve(config_.depth());
  for (int i = 0; i < config_.depth(); ++i) {
    blocks_.emplace_back(*this, *weights_, i, width, config_.heads());
  }
  weights_->Allocate();
  const int64_t outputs = patch * patch * shape_.channels * (config_.learn_variance() ? 2 : 1);
  modulation_ = AddLinear(*this, "final_layer.adaLN_modulation.1", {2 * width, width}, device);
  output_ = AddLinear(*this, "final_layer.linear", {outputs, width}, device);
  if (config_.motion()) motion_.emplace(ModuleAt(*this, "motion"), config, device);
}

Transformer::Embedder Transformer::AddEmbedder(const std::string& path, int64_t width,
                                               torch::Device device) {
  return {AddLinear(*this, path + ".mlp.0", {width, 2 * kFrequencies}, device),
          AddLinear(*this, path + ".mlp.2", {width, width}, device)};
}

void Transformer::Initialize(uint64_t seed) {
  for (const Parameter& parameter : weights_->Parameters()) {
    const std::string& name = parameter.name;
    const torch::Tensor& value = parameter.local;
    if (value.dim() == 1 || absl::StrContains(name, "adaLN") || name.starts_with("final_layer")) {
      value.detach().zero_();
    } else if (absl::StrContains(name, ".bias_")) {
      FillNormal(value, 1 / std::sqrt(value.numel()), seed, name);
    } else if (name.starts_with("blocks") || name.ends_with("proj.weight")) {
      const int64_t fan_in = c10::multiply_integers(value.sizes().slice(1));
      FillUniform(value, std::sqrt(6.0 / (parameter.global_shape[0] + fan_in)), seed, name,
                  parameter.first_row);
    } else {
      FillNormal(value, 0.02, seed, name);
    }
  }
  if (motion_) motion_->Initialize(seed);
}

void Transformer::AddMotion(Conditions& conditions) const {
  if (motion_) motion_->Apply(conditions);
}

torch::Tensor Transformer::Forward(const torch::Tensor& noisy, const torch::Tensor& timesteps,
                                   const Conditions& conditions) const {
  const auto network = [&](const torch::Tensor& input) {
    return RunBlocks(input, timesteps, conditions);
  };
  return motion_ ? motion_->PredictDetail(network, noisy, timesteps, conditions) : network(noisy);
}

torch::Tensor Transformer::RunBlocks(const torch::Tensor& noisy, const torch::Tensor& timesteps,
                                     const Conditions& conditions) const {
  const torch::Tensor condition = Condition(timesteps, conditions);
  const bool recompute = config_.recompute() && torch::GradMode::is_enabled();
  BlockState stream = Embed(noisy, conditions);
  for (int index = 0; const Block& block : blocks_) {
    stream = FromList(weights_->RunBlock(index++, [&] {
      return recompute ? ForwardWithCheckpointing(block, stream, condition)
                       : ToList(block.Forward(stream, condition));
    }));
  }
  const std::vector<torch::Tensor> vectors = Modulations(modulation_, condition, 2);
  const torch::Tensor tokens = AddAndModulate(stream.target, vectors[0], vectors[1]).tokens;
  return FromPatches(output_(tokens).to(torch::kFloat));
}

torch::Tensor Transformer::Embedder::operator()(const torch::Tensor& numbers) const {
  const torch::Tensor frequencies =
      torch::exp(torch::arange(kFrequencies, numbers.options()) * -std::log(1e4) / kFrequencies);
  const torch::Tensor angles = numbers.unsqueeze(1) * frequencies;
  return second(torch::silu(first(torch::cat({angles.cos(), angles.sin()}, 1)))).to(torch::kFloat);
}

torch::Tensor Transformer::Condition(const torch::Tensor& timesteps,
                                     const Conditions& conditions) const {
  torch::Tensor sum =
      timestep_(timesteps.to(torch::kFloat)) + offset_(conditions.offsets / kOffsetUnit);
  if (config_.actions()) {
    const std::vector<torch::Tensor> parts = conditions.actions.unbind(1);
    sum = sum + torch::cat({action_[0](parts[0]), action_[1](parts[1]), action_[2](parts[2])}, 1) *
                    conditions.ForEachGoal(conditions.has_actions).unsqueeze(1);
  }
  return torch::silu(sum);
}

BlockState Transformer::Embed(const torch::Tensor& noisy, const Conditions& conditions) const {
  const int64_t frames = config_.context_frames();
  const torch::Tensor context_patches =
      ToPatches(conditions.context.flatten(0, 1)).unflatten(0, {-1, frames});
  const torch::Tensor context = patches_(context_patches) + positions_.slice(0, 0, frames);
  torch::Tensor target = patches_(ToPatches(noisy)) + positions_[frames];
  if (skip_) {
    target = target + (motion_ ? (*skip_)(ToPatches(conditions.BaseFrames()))
                               : conditions.ForEachGoal((*skip_)(context_patches.select(1, -1))));
  }
  torch::Tensor tokens = NormalizeContext(context.flatten(1, 2));
  if (const int64_t spare = SpareTokens(tokens.device()); spare > 0)
    tokens = torch::constant_pad_nd(tokens, {0, 0, 0, spare});
  return {{target}, tokens};
}

// Orders a patch's values as (channel, row, column), which matches a convolution's weight.
torch::Tensor Transformer::ToPatches(const torch::Tensor& frames) const {
  const int64_t patch = config_.patch();
  const int64_t across = shape_.side / patch;
  return frames.reshape({-1, shape_.channels, across, patch, across, patch})
      .permute({0, 2, 4, 1, 3, 5})
      .reshape({frames.size(0), shape_.tokens, -1});
}

// The output layer orders a patch's values as (row, column, channel).
torch::Tensor Transformer::FromPatches(const torch::Tensor& tokens) const {
  const int64_t patch = config_.patch();
  const int64_t across = shape_.side / patch;
  return tokens.view({tokens.size(0), across, across, patch, patch, -1})
      .permute({0, 5, 1, 3, 2, 4})
      .reshape({tokens.size(0), -1, shape_.side, shape_.side});
}

}  // namespace trainmark::video
