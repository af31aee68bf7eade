#include "workloads/video/model/diffusion.h"

#include <cmath>
#include <numbers>
#include <vector>

namespace trainmark::video {
namespace {

torch::Tensor PosteriorMean(const torch::Tensor& clean, const torch::Tensor& noisy,
                            const NoiseLevels& levels) {
  return levels.posterior_clean_weight * clean + levels.posterior_noisy_weight * noisy;
}

// The tanh approximation of the standard normal CDF, as in the published code.
torch::Tensor ApproximateNormalCdf(const torch::Tensor& u) {
  return 0.5 * (1 + torch::tanh(std::sqrt(2 / std::numbers::pi) * (u + 0.044715 * u.pow(3))));
}

// The discretized Gaussian log-likelihood of the 8-bit bin that holds `clean`. The first and last
// bins extend to infinity.
torch::Tensor LogLikelihood(const torch::Tensor& clean, const torch::Tensor& mean,
                            const torch::Tensor& log_variance) {
  const torch::Tensor inverse = torch::exp(-0.5 * log_variance);
  const torch::Tensor upper = ApproximateNormalCdf((clean - mean + 1.0 / 255) * inverse);
  const torch::Tensor lower = ApproximateNormalCdf((clean - mean - 1.0 / 255) * inverse);
  return (upper.masked_fill(clean > 0.999, 1) - lower.masked_fill(clean < -0.999, 0))
      .clamp_min(1e-12)
      .log();
}

int LowestTimestep(const SamplerConfig& sampler) {
  return sampler.spacing() == SamplerConfig::trailing ? kTimesteps / sampler.steps() - 1 : 0;
}

}  // namespace

Diffusion::Diffusion(const VideoConfig& config, torch::Device device)
    : model_(config.model()),
      sampler_(config.sampler()),
      training_schedule_(kTimesteps, device),
      sampling_schedule_(sampler_.steps(), device, LowestTimestep(sampler_)) {}

Diffusion::Output Diffusion::Denoise(Denoiser denoiser, const torch::Tensor& last,
                                     const torch::Tensor& noisy, const NoiseLevels& levels) const {
  const auto halves = denoiser(noisy, levels.timesteps).split(noisy.size(1), 1);
  Output output = {halves[0], halves[0].detach(), levels.min_log_variance};
  if (model_.prediction() == ModelConfig::noise) {
    output.clean = (noisy - levels.noise * output.clean) / levels.signal;
  } else if (model_.prediction() == ModelConfig::change) {
    output.clean = last + output.clean;
  }
  if (model_.learn_variance()) {
    const torch::Tensor range = levels.max_log_variance - levels.min_log_variance;
    output.log_variance = levels.min_log_variance + (halves[1] + 1) / 2 * range;
  }
  return output;
}

torch::Tensor Diffusion::Target(const torch::Tensor& last, const torch::Tensor& clean,
                                const torch::Tensor& noise) const {
  if (model_.prediction() == ModelConfig::noise) return noise;
  return model_.prediction() == ModelConfig::clean ? clean : clean - last;
}

DenoisingErrors Diffusion::Errors(Denoiser denoiser, const torch::Tensor& last,
                                  const torch::Tensor& clean, const torch::Tensor& noise,
                                  const torch::Tensor& timesteps) const {
  const NoiseLevels levels = training_schedule_.At(timesteps);
  const torch::Tensor noisy = levels.signal * clean + levels.noise * noise;
  const Output output = Denoise(denoiser, last, noisy, levels);
  DenoisingErrors errors = {
      (output.prediction - Target(last, clean, noise)).square().mean({1, 2, 3})};
  if (!model_.learn_variance()) return errors;

  // The difference between the true and the predicted posterior mean.
  const torch::Tensor distance = levels.posterior_clean_weight * (clean - output.clean);
  const torch::Tensor excess = output.log_variance - levels.min_log_variance;
  const torch::Tensor divergence =
      0.5 * (excess - 1 + (-excess).exp() + distance.square() * (-output.log_variance).exp());
  const torch::Tensor likelihood =
      LogLikelihood(clean, PosteriorMean(output.clean, noisy, levels), output.log_variance);
  errors.variational_bound =
      torch::where(timesteps == 0, -likelihood.mean({1, 2, 3}), divergence.mean({1, 2, 3})) /
      std::numbers::ln2;
  return errors;
}

torch::Tensor Diffusion::Sample(Denoiser denoiser, const torch::Tensor& last,
                                absl::FunctionRef<torch::Tensor()> draw_noise) const {
  torch::Tensor x = draw_noise();
  for (int i = sampler_.steps() - 1; i >= 0; --i) {
    const NoiseLevels levels = sampling_schedule_.At(x.new_full(x.size(0), i, torch::kLong));
    const Output output = Denoise(denoiser, last, x, levels);
    const torch::Tensor clean =
        model_.space() == ModelConfig::pixels ? output.clean.clamp(-1, 1) : output.clean;
    if (sampler_.kind() == SamplerConfig::ddim) {
      const torch::Tensor noise = (x - levels.signal * clean) / levels.noise;
      x = levels.previous_signal * clean + levels.previous_noise * noise;
    } else {
      x = PosteriorMean(clean, x, levels);
      if (i > 0) x += torch::exp(0.5 * output.log_variance) * draw_noise();
    }
  }
  return x;
}

}  // namespace trainmark::video
