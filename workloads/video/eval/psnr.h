#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_PSNR_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_PSNR_H_

#include "torch/types.h"

namespace trainmark::video {

// Returns the peak signal-to-noise ratio of each frame in decibels, as [N] float64 on the host.
// `frames` and `truth` are [N, H, W, 3] uint8. The squared error is clamped to at least that of
// rounding to 8 bits, so equal frames give 58.9 dB rather than infinity.
inline torch::Tensor Psnr(const torch::Tensor& frames, const torch::Tensor& truth) {
  const torch::Tensor error = (frames.to(torch::kDouble) - truth).square().mean({1, 2, 3});
  return 10 * torch::log10(255 * 255 / error.cpu().clamp_min(1.0 / 12));
}

// The blurred baseline: a Gaussian blur whose sigma is a sixteenth of the side, which is 2 pixels
// of 32. Near an edge, the weights of the pixels within the frame are scaled to sum to 1. `frames`
// and the result are [N, side, side, 3] uint8.
inline torch::Tensor Blurred(const torch::Tensor& frames) {
  const int64_t side = frames.size(1);
  const torch::Tensor planes = frames.to(torch::kDouble).permute({0, 3, 1, 2});
  const torch::Tensor positions = torch::arange(side, planes.options()) / (side / 16.0);
  const torch::Tensor weights = (-0.5 * (positions.unsqueeze(1) - positions).square()).softmax(1);
  return weights.matmul(planes.matmul(weights.t())).round().permute({0, 2, 3, 1}).to(torch::kByte);
}

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_PSNR_H_
