// The linear schedule of Ho et al., "Denoising Diffusion Probabilistic Models" (2020).

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::video {

inline constexpr int kTimesteps = 1000;

// One level of noise for each of B frames. All but the timesteps are [B, 1, 1, 1] fp32.
struct Levels {
  torch::Tensor timesteps;  // [B], of 0 to 999
  // A noisy frame is signal * clean + noise * e, for a standard normal e.
  torch::Tensor signal;
  torch::Tensor noise;
  // The same for the level below, where that below the lowest is the clean frame.
  torch::Tensor lower_signal;
  torch::Tensor lower_noise;
  // Given the clean frame, that of the level below has the mean
  // clean_share * clean + noisy_share * noisy.
  torch::Tensor clean_share;
  torch::Tensor noisy_share;
  // The logarithm of its variance, where the lowest level takes that of the next; and of beta.
  torch::Tensor least_log_variance;
  torch::Tensor most_log_variance;
};

// `count` of the timesteps, evenly spaced from the first to the last. One alone is the last.
class NoiseSchedule {
 public:
  NoiseSchedule(int count, torch::Device device);

  // `indices` are [B] int64 on the device, from 0 for the least noise.
  Levels At(const torch::Tensor& indices) const;

 private:
  torch::Tensor table_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_
