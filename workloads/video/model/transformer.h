// The conditional diffusion transformer (CDiT) of Bar et al., "Navigation World Models" (2024),
// with its published tensor names. It denoises one frame, the goal, given some context frames. B:
// goals.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "common/nn/linear.h"
#include "common/parallel/sharded_weights.h"
#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/block.h"
#include "workloads/video/model/conditions.h"
#include "workloads/video/model/motion.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {

class Transformer : public torch::nn::Module {
 public:
  // The parameters are not initialised.
  Transformer(const VideoConfig& config, torch::Device device, const WeightLayout& layout = {});

  void Initialize(uint64_t seed);

  // Holds the matrices of the blocks.
  ShardedWeights& weights() const { return *weights_; }

  // Applies the motion network, if the model has one. This must precede Forward.
  void AddMotion(Conditions& conditions) const;

  // noisy: [B, C, side, side]. timesteps: [B], from 0 to 999.
  // Returns [B, C, side, side] fp32, with C more channels if the variance is learned.
  torch::Tensor Forward(const torch::Tensor& noisy, const torch::Tensor& timesteps,
                        const Conditions& conditions) const;

 private:
  // Embeds scalars, [B], as vectors: sinusoidal features followed by a two-layer MLP.
  struct Embedder {
    torch::Tensor operator()(const torch::Tensor& numbers) const;

    Linear first;
    Linear second;
  };

  Embedder AddEmbedder(const std::string& path, int64_t width, torch::Device device);
  torch::Tensor RunBlocks(const torch::Tensor& noisy, const torch::Tensor& timesteps,
                          const Conditions& conditions) const;
  torch::Tensor Condition(const torch::Tensor& timesteps, const Conditions& conditions) const;
  BlockState Embed(const torch::Tensor& noisy, const Conditions& conditions) const;
  torch::Tensor ToPatches(const torch::Tensor& frames) const;
  torch::Tensor FromPatches(const torch::Tensor& tokens) const;

  ModelConfig config_;
  Shape shape_;
  std::unique_ptr<ShardedWeights> weights_;
  torch::Tensor positions_;
  Linear patches_;
  std::optional<Linear> skip_;
  Embedder timestep_;
  Embedder offset_;
  // One per component of an action. Empty if model.actions is false.
  std::vector<Embedder> action_;
  std::vector<Block> blocks_;
  Linear modulation_;
  Linear output_;
  std::optional<MotionNetwork> motion_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_TRANSFORMER_H_
