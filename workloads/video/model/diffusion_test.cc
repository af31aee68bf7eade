#include "workloads/video/model/diffusion.h"

#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/testing/oracle.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

const torch::Tensor& Diffusers(const std::string& name) {
  static const TensorFile oracle = RunOracle();
  return oracle.tensors.at(name);
}

TEST(NoiseScheduleTest, MatchesDiffusers) {
  const NoiseLevels levels = NoiseSchedule(kTimesteps, torch::kCPU).At(torch::arange(kTimesteps));
  const torch::Tensor kept = levels.signal.flatten().square();
  EXPECT_THAT(kept / Diffusers("kept"), TensorNear(torch::ones(kTimesteps), 1e-6));
  EXPECT_NEAR(kept[499].item<double>(), 0.07858724, 2e-8);
  EXPECT_NEAR(kept[999].item<double>(), 4.035830e-5, 2e-11);
  EXPECT_THAT(NoiseSchedule(250, torch::kCPU).At(torch::arange(250)).timesteps,
              TensorEq(Diffusers("timesteps")));
}

// For ModelConfig::change the sampler adds `last` to the prediction, so the fake denoiser subtracts
// it.
torch::Tensor Sample(const VideoConfig& config) {
  const torch::Tensor noise = Diffusers("noise");
  const torch::Tensor last = noise[0].cos();
  const auto denoise = [&](const torch::Tensor& noisy, const torch::Tensor& timesteps) {
    torch::Tensor prediction = torch::tanh(noisy + timesteps.view({-1, 1, 1, 1}) / 999);
    if (config.model().prediction() == ModelConfig::change) prediction -= last;
    return config.model().learn_variance() ? torch::cat({prediction, noisy.cos()}, 1) : prediction;
  };
  int64_t draws = 0;
  return Diffusion(config, torch::kCPU).Sample(denoise, last, [&] { return noise[draws++]; });
}

TEST(DiffusionTest, SamplesAsDiffusersDoes) {
  for (const auto prediction : {ModelConfig::noise, ModelConfig::clean, ModelConfig::change}) {
    for (const auto space : {ModelConfig::pixels, ModelConfig::latents}) {
      for (const std::string form : {"ddim", "ancestral", "ancestral learned"}) {
        VideoConfig config;
        config.mutable_model()->set_prediction(prediction);
        config.mutable_model()->set_space(space);
        config.mutable_model()->set_learn_variance(form.ends_with("learned"));
        config.mutable_sampler()->set_steps(12);
        if (form == "ddim") config.mutable_sampler()->set_kind(SamplerConfig::ddim);
        const std::string name = absl::StrCat(prediction == ModelConfig::noise ? "noise" : "clean",
                                              " ", ModelConfig::Space_Name(space), " ", form);
        EXPECT_THAT(Sample(config), TensorNear(Diffusers(name), 2e-5)) << name;
      }
    }
  }
}

TEST(DiffusionTest, EachPredictionHasItsTarget) {
  const torch::Tensor ones = torch::ones({1, 3, 2, 2});
  const auto zeros = [&](const torch::Tensor&, const torch::Tensor&) { return 0 * ones; };
  for (const auto& [prediction, target] : std::map<ModelConfig::Prediction, double>{
           {ModelConfig::noise, 7}, {ModelConfig::clean, 5}, {ModelConfig::change, 3}}) {
    VideoConfig config;
    config.mutable_model()->set_prediction(prediction);
    config.mutable_model()->set_learn_variance(false);
    const DenoisingErrors errors =
        Diffusion(config, torch::kCPU)
            .Errors(zeros, 2 * ones, 5 * ones, 7 * ones, torch::full(1, 500, torch::kLong));
    EXPECT_EQ(errors.squared.item<double>(), target * target);
  }
}

}  // namespace
}  // namespace trainmark::video
