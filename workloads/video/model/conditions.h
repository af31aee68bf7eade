// What a prediction is conditioned on. W: windows. B: goals. Each window has B / W goals, which are
// consecutive in the batch.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_CONDITIONS_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_CONDITIONS_H_

#include <cstdint>
#include <vector>

#include "torch/types.h"

namespace trainmark::video {

// All tensors are fp32, unless stated otherwise.
struct Conditions {
  // The newest frame of each goal's context: [B, C, side, side].
  torch::Tensor LastFrames() const { return ForEachGoal(context.select(1, -1)); }

  // The frames whose change the denoiser predicts. No gradient flows into them.
  torch::Tensor BaseFrames() const { return moved.defined() ? moved.detach() : LastFrames(); }

  // Expands [W, ...] to [B, ...] by repeating each window's row for each of its goals.
  torch::Tensor ForEachGoal(const torch::Tensor& rows) const {
    std::vector<int64_t> shape = rows.sizes().vec();
    shape.insert(shape.begin() + 1, offsets.size(0) / rows.size(0));
    return rows.unsqueeze(1).expand(shape).flatten(0, 1);
  }

  torch::Tensor context;      // [W, frames, C, side, side], oldest first
  torch::Tensor has_actions;  // [W]: 1, or 0 to leave the actions out
  torch::Tensor offsets;      // [B]: frames from the last context frame to the goal
  torch::Tensor actions;      // [B, 3]
  // The rest are only for model.motion. MotionNetwork sets the last two.
  torch::Tensor robots = {};     // [W] int64: indices into kRobots
  torch::Tensor moved = {};      // [B, C, side, side]: the last frame, moved to where the goal is
  torch::Tensor deviation = {};  // [B, 1, side, side]: the expected error of `moved`
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_CONDITIONS_H_
