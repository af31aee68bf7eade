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

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_PSNR_H_
