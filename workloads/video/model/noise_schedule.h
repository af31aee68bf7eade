// The linear schedule of Ho et al., "Denoising Diffusion Probabilistic Models" (2020).

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::video {

inline constexpr int kTimesteps = 1000;

// The schedule's coefficients at one timestep for each of B frames. All tensors but `timesteps` are
// [B, 1, 1, 1] fp32.
struct NoiseLevels {
  torch::Tensor timesteps;  // [B], from 0 to 999.
  // A noisy frame is signal * clean + noise * e, where e is standard normal. In the paper's terms,
  // signal is sqrt(alpha_bar) and noise is sqrt(1 - alpha_bar).
  torch::Tensor signal;
  torch::Tensor noise;
  // The same for the schedule's previous timestep, which is less noisy. Before the first timestep
  // comes the clean frame.
  torch::Tensor previous_signal;
  torch::Tensor previous_noise;
  // The posterior q(x[t-1] | x[t], x[0]) has the mean posterior_clean_weight * clean +
  // posterior_noisy_weight * noisy.
  torch::Tensor posterior_clean_weight;
  torch::Tensor posterior_noisy_weight;
  // The range of a learned log-variance. The minimum is the log of the posterior's variance, for
  // which the first timestep borrows the second's value. The maximum is log(beta).
  torch::Tensor min_log_variance;
  torch::Tensor max_log_variance;
};

// A schedule of `count` evenly spaced timesteps from `lowest` to 999. If `count` is 1, it is
// timestep 999.
class NoiseSchedule {
 public:
  NoiseSchedule(int count, torch::Device device, int lowest = 0);

  // `indices` are [B] int64 on the device, in [0, count). Index 0 has the least noise.
  NoiseLevels At(const torch::Tensor& indices) const;

 private:
  torch::Tensor table_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_NOISE_SCHEDULE_H_
