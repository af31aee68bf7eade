// The conditional diffusion transformer (CDiT) of Bar et al., "Navigation World Models" (2024),
// with its published tensor names. It denoises one frame, the goal, given the frames of a context.
// W: windows. B: goals, equally many for each window and in their order.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/block.h"
#include "workloads/video/model/dense.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {

// What is known of the goals, in fp32.
struct Conditions {
  // The newest frame of each goal's context: [B, C, side, side].
  torch::Tensor LastFrames() const { return ForEachGoal(context.select(1, -1)); }

  // Repeats each window's row.
  torch::Tensor ForEachGoal(const torch::Tensor& rows) const;

  torch::Tensor context;      // [W, frames, C, side, side], oldest first
  torch::Tensor has_actions;  // [W]: 1, or 0 to leave the actions out
  torch::Tensor offsets;      // [B]: frames after the last of the context
  torch::Tensor actions;      // [B, 3]
};

class Transformer : public torch::nn::Module {
 public:
  // The parameters are not initialised.
  Transformer(const VideoConfig& config, torch::Device device);

  void Initialize(uint64_t seed);

  // From now on the blocks compute with copies of their weights in `type`, which is autocast's. The
  // caller must fill them and keep them current. They are returned by the names of the parameters.
  std::map<std::string, torch::Tensor> UseRoundedWeights(torch::Dtype type);

  // noisy: [B, C, side, side]. timesteps: [B], of 0 to 999.
  // Returns [B, C, side, side] fp32, with C more channels if the variance is learned.
  torch::Tensor Forward(const torch::Tensor& noisy, const torch::Tensor& timesteps,
                        const Conditions& conditions) const;

 private:
  // From a number to a vector.
  struct Embedder {
    torch::Tensor operator()(const torch::Tensor& numbers) const;

    Dense first;
    Dense second;
  };

  Embedder AddEmbedder(const std::string& path, int64_t width, torch::Device device);
  torch::Tensor Condition(const torch::Tensor& timesteps, const Conditions& conditions) const;
  Stream Embed(const torch::Tensor& noisy, const Conditions& conditions) const;
  torch::Tensor ToPatches(const torch::Tensor& frames) const;
  torch::Tensor FromPatches(const torch::Tensor& tokens) const;

  ModelConfig config_;
  Shape shape_;
  torch::Tensor positions_;
  Dense patches_;
  std::optional<Dense> skip_;
  Embedder timestep_;
  Embedder offset_;
  std::vector<Embedder> action_;  // For each of its parts, if the model takes actions.
  std::vector<Block> blocks_;
  Dense modulation_;
  Dense output_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_
