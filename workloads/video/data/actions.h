// Converts a pair of camera poses into the action that conditions the model.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_ACTIONS_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_ACTIONS_H_

#include <numbers>

#include "torch/types.h"

namespace trainmark::video {

// The first number of the action for a camera that does not move.
inline constexpr double kStandingStill = -1.0 / 3;

// `from` and `to` are rows of Clip::poses, each [..., 3]. Returns [..., 3] fp32: the distance
// forward and the distance to the left as seen from `from`, and the turn in radians, in [-pi, pi).
// The distances are scaled from the published ranges [-2.5, 5] and [-4, 4] to [-1, 1], so standing
// still is (-1/3, 0, 0).
inline torch::Tensor ActionBetween(const torch::Tensor& from, const torch::Tensor& to) {
  constexpr double kPi = std::numbers::pi;
  const torch::Tensor yaw = from.select(-1, 2);
  const auto change = (to - from).unbind(-1);
  const torch::Tensor forward = change[0] * yaw.cos() + change[1] * yaw.sin();
  const torch::Tensor left = change[1] * yaw.cos() - change[0] * yaw.sin();
  const torch::Tensor turn = (change[2] + kPi).remainder(2 * kPi) - kPi;
  return torch::stack({(forward - 1.25) / 3.75, left / 4, turn}, -1).to(torch::kFloat);
}

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_ACTIONS_H_
