#include "workloads/video/model/transformer.h"

#include <string>

#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/device/fast_path.h"
#include "common/device/precision.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/video/model/diffusion.h"

namespace trainmark::video {
namespace {

VideoConfig Latent(int depth, int width, int heads) {
  VideoConfig config;
  config.mutable_model()->set_depth(depth);
  config.mutable_model()->set_width(width);
  config.mutable_model()->set_heads(heads);
  for (const int one : {128, 256, 512, 512}) config.mutable_vae()->add_widths(one);
  return config;
}

int64_t CountParameters(const VideoConfig& config) {
  int64_t count = 0;
  for (const torch::Tensor& one : Transformer(config, torch::kMeta).parameters()) {
    count += one.numel();
  }
  return count;
}

TEST(TransformerTest, HasThePublishedSizes) {
  EXPECT_EQ(CountParameters(Latent(12, 384, 6)), 49'227'680);
  EXPECT_EQ(CountParameters(Latent(12, 768, 12)), 195'284'768);
  EXPECT_EQ(CountParameters(Latent(24, 1024, 16)), 686'508'406);
  EXPECT_EQ(CountParameters(Latent(28, 1152, 16)), 1'011'959'456);
  EXPECT_EQ(Transformer(Latent(28, 1152, 16), torch::kMeta).parameters().size(), 475);
  EXPECT_NEAR(MultiplyAdds(Latent(12, 384, 6)), 9.4e9, 0.05e9);
  EXPECT_NEAR(MultiplyAdds(Latent(28, 1152, 16)), 173e9, 0.5e9);
}

TEST(TransformerTest, TheSmallOneHasItsSize) {
  VideoConfig config = Latent(3, 96, 3);
  ModelConfig& model = *config.mutable_model();
  model.set_space(ModelConfig::pixels);
  model.set_patch(4);
  model.set_context_frames(2);
  model.set_learn_variance(false);
  model.set_last_frame_skip(true);
  config.mutable_input()->set_size(32);
  EXPECT_EQ(CountParameters(config), 873'072 + 27'840);
  model.set_actions(false);
  EXPECT_EQ(CountParameters(config), 873'072);
}

void ExpectPyTorchsResults(KernelChoice kernels, bool recompute, Precision::Value precision,
                           double tolerance) {
  static const TensorFile oracle = RunOracle();
  const auto& given = oracle.tensors;
  ChooseKernels(kernels);
  VideoConfig config = Latent(2, 80, 5);
  config.mutable_model()->set_context_frames(3);
  config.mutable_model()->set_recompute(recompute);
  config.mutable_input()->set_size(96);
  const Transformer network(config, torch::kCPU);
  State state;
  state.Add(network);
  StoredState stored;
  stored.Add(oracle);
  ASSERT_THAT(stored.UnderPrefix("weights/").Restore(state), IsOk());

  const Conditions conditions = {given.at("context"), torch::ones(3), given.at("offsets"),
                                 given.at("actions")};
  const auto denoise = [&](const torch::Tensor& noisy, const torch::Tensor& timesteps) {
    const Autocast autocast(precision, torch::kCPU);
    return network.Forward(noisy, timesteps, conditions);
  };
  EXPECT_THAT(denoise(given.at("goals"), given.at("timesteps")),
              TensorNear(given.at("output"), tolerance));
  const DenoisingErrors errors = Diffusion(config, torch::kCPU)
                                     .Errors(denoise, conditions.LastFrames(), given.at("goals"),
                                             given.at("noise"), given.at("timesteps"));
  EXPECT_THAT(errors.squared, TensorNear(given.at("squared"), tolerance));
  // Timestep 0 subtracts two probabilities near 1, which loses precision in fp32.
  const double blurred = std::max(tolerance, 2e-3);
  EXPECT_THAT(errors.variational_bound.slice(0, 1),
              TensorNear(given.at("bound").slice(0, 1), tolerance));
  EXPECT_THAT(errors.variational_bound[0], TensorNear(given.at("bound")[0], blurred));
  (errors.squared.mean() + errors.variational_bound.mean()).backward();
  for (const auto& one : network.named_parameters()) {
    EXPECT_THAT(one->grad(), TensorNear(given.at("gradients/" + one.key()), 4 * blurred))
        << one.key();
  }
}

TEST(TransformerTest, MatchesPyTorch) {
  ExpectPyTorchsResults(KernelChoice::kReference, /*recompute=*/false, Precision::fp32, 1e-5);
  ExpectPyTorchsResults(KernelChoice::kAll, /*recompute=*/false, Precision::fp32, 1e-5);
}

TEST(TransformerTest, RecomputingChangesNoGradient) {
  ExpectPyTorchsResults(KernelChoice::kAll, /*recompute=*/true, Precision::fp32, 1e-5);
}

TEST(TransformerTest, FollowsPyTorchInBfloat16) {
  ExpectPyTorchsResults(KernelChoice::kAll, /*recompute=*/true, Precision::bf16,
                        2 * kBfloat16Epsilon);
}

}  // namespace
}  // namespace trainmark::video
