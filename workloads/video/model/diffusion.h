// Training and sampling of a denoiser. Frames are [B, C, side, side] fp32, in the model's space.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_

#include "absl/functional/function_ref.h"
#include "torch/types.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/noise_schedule.h"

namespace trainmark::video {

// Transformer::Forward, for fixed conditions.
using Denoiser =
    absl::FunctionRef<torch::Tensor(const torch::Tensor& noisy, const torch::Tensor& timesteps)>;

// Each is [B].
struct DenoisingErrors {
  torch::Tensor squared;  // The mean, over what the model predicts.
  // The timestep's term of the variational bound in bits, which trains only the variance. Undefined
  // unless that is learned.
  torch::Tensor bound = {};
};

class Diffusion {
 public:
  Diffusion(const VideoConfig& config, torch::Device device);

  // What the model should predict. `last` holds the newest frame of each context.
  torch::Tensor Wanted(const torch::Tensor& last, const torch::Tensor& clean,
                       const torch::Tensor& noise) const;

  // `timesteps` is [B] int64.
  DenoisingErrors Errors(Denoiser denoiser, const torch::Tensor& last, const torch::Tensor& clean,
                         const torch::Tensor& noise, const torch::Tensor& timesteps) const;

  // `draw_noise` returns new standard normal frames each time.
  torch::Tensor Sample(Denoiser denoiser, const torch::Tensor& last,
                       absl::FunctionRef<torch::Tensor()> draw_noise) const;

 private:
  struct Output {
    torch::Tensor prediction;
    torch::Tensor clean;  // What that implies.
    torch::Tensor log_variance;
  };

  Output Denoise(Denoiser denoiser, const torch::Tensor& last, const torch::Tensor& noisy,
                 const Levels& levels) const;

  ModelConfig model_;
  SamplerConfig sampler_;
  NoiseSchedule whole_;
  NoiseSchedule respaced_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_
