#include "workloads/video/model/diffusion.h"

#include <cmath>
#include <numbers>

namespace trainmark::video {
namespace {

torch::Tensor MeanBelow(const torch::Tensor& clean, const torch::Tensor& noisy,
                        const Levels& levels) {
  return levels.clean_share * clean + levels.noisy_share * noisy;
}

// The published approximation of the normal distribution function.
torch::Tensor Phi(const torch::Tensor& u) {
  return 0.5 * (1 + torch::tanh(std::sqrt(2 / std::numbers::pi) * (u + 0.044715 * u.pow(3))));
}

// Of the bin of 8-bit values that holds `clean`. The outermost bins have no outer edge.
torch::Tensor LogLikelihood(const torch::Tensor& clean, const torch::Tensor& mean,
                            const torch::Tensor& log_variance) {
  const torch::Tensor inverse = torch::exp(-0.5 * log_variance);
  const torch::Tensor upper = Phi((clean - mean + 1.0 / 255) * inverse);
  const torch::Tensor lower = Phi((clean - mean - 1.0 / 255) * inverse);
  return (upper.masked_fill(clean > 0.999, 1) - lower.masked_fill(clean < -0.999, 0))
      .clamp_min(1e-12)
      .log();
}

}  // namespace

Diffusion::Diffusion(const VideoConfig& config, torch::Device device)
    : model_(config.model()),
      sampler_(config.sampler()),
      whole_(kTimesteps, device),
      respaced_(sampler_.steps(), device) {}

Diffusion::Output Diffusion::Denoise(Denoiser denoiser, const torch::Tensor& last,
                                     const torch::Tensor& noisy, const Levels& levels) const {
  const auto halves = denoiser(noisy, levels.timesteps).split(noisy.size(1), 1);
  Output output = {halves[0], halves[0].detach(), levels.least_log_variance};
  if (model_.prediction() == ModelConfig::noise) {
    output.clean = (noisy - levels.noise * output.clean) / levels.signal;
  } else if (model_.prediction() == ModelConfig::change) {
    output.clean = last + output.clean;
  }
  if (model_.learn_variance()) {
    const torch::Tensor range = levels.most_log_variance - levels.least_log_variance;
    output.log_variance = levels.least_log_variance + (halves[1] + 1) / 2 * range;
  }
  return output;
}

torch::Tensor Diffusion::Wanted(const torch::Tensor& last, const torch::Tensor& clean,
                                const torch::Tensor& noise) const {
  if (model_.prediction() == ModelConfig::noise) return noise;
  return model_.prediction() == ModelConfig::clean ? clean : clean - last;
}

DenoisingErrors Diffusion::Errors(Denoiser denoiser, const torch::Tensor& last,
                                  const torch::Tensor& clean, const torch::Tensor& noise,
                                  const torch::Tensor& timesteps) const {
  const Levels levels = whole_.At(timesteps);
  const torch::Tensor noisy = levels.signal * clean + levels.noise * noise;
  const Output output = Denoise(denoiser, last, noisy, levels);
  DenoisingErrors errors = {
      (output.prediction - Wanted(last, clean, noise)).square().mean({1, 2, 3})};
  if (!model_.learn_variance()) return errors;

  const torch::Tensor distance = levels.clean_share * (clean - output.clean);  // Of the means.
  const torch::Tensor excess = output.log_variance - levels.least_log_variance;
  const torch::Tensor divergence =
      0.5 * (excess - 1 + (-excess).exp() + distance.square() * (-output.log_variance).exp());
  const torch::Tensor likelihood =
      LogLikelihood(clean, MeanBelow(output.clean, noisy, levels), output.log_variance);
  errors.bound =
      torch::where(timesteps == 0, -likelihood.mean({1, 2, 3}), divergence.mean({1, 2, 3})) /
      std::numbers::ln2;
  return errors;
}

torch::Tensor Diffusion::Sample(Denoiser denoiser, const torch::Tensor& last,
                                absl::FunctionRef<torch::Tensor()> draw_noise) const {
  torch::Tensor x = draw_noise();
  for (int i = sampler_.steps() - 1; i >= 0; --i) {
    const Levels levels = respaced_.At(x.new_full(x.size(0), i, torch::kLong));
    const Output output = Denoise(denoiser, last, x, levels);
    const torch::Tensor clean =
        model_.space() == ModelConfig::pixels ? output.clean.clamp(-1, 1) : output.clean;
    if (sampler_.kind() == SamplerConfig::ddim) {
      const torch::Tensor noise = (x - levels.signal * clean) / levels.noise;
      x = levels.lower_signal * clean + levels.lower_noise * noise;
    } else {
      x = MeanBelow(clean, x, levels);
      if (i > 0) x += torch::exp(0.5 * output.log_variance) * draw_noise();
    }
  }
  return x;
}

}  // namespace trainmark::video
