// Gaussian diffusion: a denoiser's training losses, and ancestral and DDIM sampling. Frames are
// [B, C, side, side] fp32, in the model's space. `last` is Conditions::BaseFrames.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_

#include "absl/functional/function_ref.h"
#include "torch/types.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/noise_schedule.h"

namespace trainmark::video {

// Transformer::Forward with its conditions bound.
using Denoiser =
    absl::FunctionRef<torch::Tensor(const torch::Tensor& noisy, const torch::Tensor& timesteps)>;

// Both tensors are [B].
struct DenoisingErrors {
  torch::Tensor squared;  // The mean squared error of the model's prediction.
  // The timestep's term of the variational bound, in bits. Its gradient trains only the variance.
  // Undefined unless model.learn_variance is set.
  torch::Tensor variational_bound = {};
};

class Diffusion {
 public:
  Diffusion(const VideoConfig& config, torch::Device device);

  // Returns the regression target that model.prediction selects: `noise`, `clean` or clean - last.
  torch::Tensor Target(const torch::Tensor& last, const torch::Tensor& clean,
                       const torch::Tensor& noise) const;

  // Adds `noise` to `clean` at `timesteps`, [B] int64, and measures how well `denoiser` undoes
  // that.
  DenoisingErrors Errors(Denoiser denoiser, const torch::Tensor& last, const torch::Tensor& clean,
                         const torch::Tensor& noise, const torch::Tensor& timesteps) const;

  // Denoises pure noise in sampler.steps steps. `draw_noise` must return new standard normal frames
  // on each call.
  torch::Tensor Sample(Denoiser denoiser, const torch::Tensor& last,
                       absl::FunctionRef<torch::Tensor()> draw_noise) const;

 private:
  struct Output {
    torch::Tensor prediction;
    torch::Tensor clean;  // The clean frame that the prediction implies.
    torch::Tensor log_variance;
  };

  Output Denoise(Denoiser denoiser, const torch::Tensor& last, const torch::Tensor& noisy,
                 const NoiseLevels& levels) const;

  ModelConfig model_;
  SamplerConfig sampler_;
  NoiseSchedule training_schedule_;
  NoiseSchedule sampling_schedule_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_DIFFUSION_H_
