#include "workloads/llama/model/decoder.h"

#include <cstdint>
#include <string>

#include "common/base/arena.h"
#include "common/checkpoint/stored_state.h"
#include "common/device/fast_path.h"
#include "common/device/precision.h"
#include "common/kernels/arena_allocator.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gtest/gtest.h"
#include "workloads/llama/model/memory.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

LlamaConfig Sized(int depth, int width, int heads, int groups, int mlp_width, int vocabulary) {
  LlamaConfig config;
  ModelConfig& model = *config.mutable_model();
  model.set_depth(depth);
  model.set_width(width);
  model.set_heads(heads);
  model.set_key_value_heads(groups);
  model.set_mlp_width(mlp_width);
  model.set_vocabulary(vocabulary);
  return config;
}

int64_t CountParameters(const LlamaConfig& config) {
  int64_t count = 0;
  for (const torch::Tensor& one : Decoder(config, torch::kMeta).parameters()) count += one.numel();
  EXPECT_EQ(SizeOf(config, {}, /*fused=*/true).parameters(), count);
  return count;
}

TEST(DecoderTest, HasThePublishedSizes) {
  const LlamaConfig llama = Sized(32, 4096, 32, 8, 14336, 128256);
  EXPECT_EQ(CountParameters(llama), 8'030'261'248);
  EXPECT_NEAR(Shape(llama.model()).FlopsOfSample(8192, 8192, /*frozen=*/false) / 8192, 51.5e9,
              0.05e9);
  LlamaConfig adapted = Sized(80, 8192, 64, 8, 28672, 32000);
  const int64_t frozen = CountParameters(adapted);
  adapted.mutable_lora()->set_rank(16);
  for (const char* layer : {"qkv_proj", "o_proj"}) adapted.mutable_lora()->add_layers(layer);
  EXPECT_EQ(CountParameters(adapted) - frozen, 44'564'480);

  LlamaConfig smol = Sized(30, 576, 9, 3, 1536, 49152);
  smol.mutable_model()->set_tied_head(true);
  EXPECT_EQ(CountParameters(smol), 134'515'008);
}

TEST(DecoderTest, LayersThatAddToTheStreamStartSmaller) {
  const Decoder model(Sized(8, 128, 4, 4, 128, 128), torch::kCPU);
  model.Initialize(/*seed=*/1);
  State state;
  model.AddWeights(state);
  for (const auto& [name, entry] : state.tensors()) {
    const bool smaller = name.ends_with("o_proj.weight") || name.ends_with("down_proj.weight");
    const double expected = name.ends_with("norm.weight") ? 1 : smaller ? 0.005 : 0.02;
    EXPECT_NEAR(entry.value.square().mean().sqrt().item<double>(), expected, 0.03 * expected)
        << name;
  }
}

void ExpectTransformersResults(const std::string& name, bool recompute, Precision::Value precision,
                               double tolerance) {
  static const TensorFile oracle = RunOracle();
  const auto given = [&](const std::string& part) { return oracle.tensors.at(name + "/" + part); };
  LlamaConfig config = Sized(3, 192, 6, 2, 112, 80);
  config.mutable_model()->set_norm_epsilon(1e-3);
  config.mutable_model()->set_tied_head(name == "tied");
  config.mutable_model()->set_recompute(recompute);
  RopeConfig& rope = *config.mutable_model()->mutable_rope();
  rope.set_base(500);
  rope.set_factor(name == "scaled" ? 8 : 1);
  rope.set_original_length(64);

  Decoder model(config, torch::kCPU);
  State state;
  model.AddWeights(state);
  StoredState stored;
  stored.Add(oracle);
  ASSERT_THAT(stored.UnderPrefix(name + "/weights/").Restore(state), IsOk());
  const torch::Tensor tokens = oracle.tensors.at("tokens").slice(1, 0, -1);
  const torch::Tensor labels = oracle.tensors.at("tokens").slice(1, 1);
  torch::Tensor loss;
  {
    const Autocast autocast(precision, torch::kCPU);
    EXPECT_THAT(model.Logits(tokens), TensorNear(given("logits"), tolerance));
    EXPECT_THAT(model.TokenLosses(tokens, labels).mean(), TensorNear(given("loss"), tolerance));
    loss = model.LossSum(tokens, labels) / labels.numel();
  }
  EXPECT_THAT(loss, TensorNear(given("loss"), tolerance));
  loss.backward();
  // The state's views then show the gradients under transformers' names.
  for (const torch::Tensor& weight : model.parameters()) weight.detach().copy_(weight.grad());
  for (const auto& [weight, entry] : state.tensors()) {
    EXPECT_THAT(entry.value, TensorNear(given("gradients/" + weight), 2 * tolerance)) << weight;
  }
}

TEST(DecoderTest, MatchesTransformers) {
  for (const KernelChoice kernels : {KernelChoice::kReference, KernelChoice::kAll}) {
    ChooseKernels(kernels);
    ExpectTransformersResults("tied", /*recompute=*/false, Precision::fp32, 1e-5);
    ExpectTransformersResults("scaled", /*recompute=*/false, Precision::fp32, 1e-5);
  }
}

TEST(DecoderTest, RecomputingChangesNoGradient) {
  ChooseKernels(KernelChoice::kAll);
  ExpectTransformersResults("tied", /*recompute=*/true, Precision::fp32, 1e-5);
}

TEST(DecoderTest, FollowsTransformersInBfloat16) {
  ChooseKernels(KernelChoice::kAll);
  ExpectTransformersResults("scaled", /*recompute=*/false, Precision::bf16, 6 * kBfloat16Epsilon);
}

// The plan's figure for one more block is compared with what a forward pass really keeps.
TEST(DecoderTest, ABlockKeepsWhatThePlanSays) {
  AllocateTensorsFromArena();
  for (const bool fused : {true, false}) {
    ChooseKernels(fused ? KernelChoice::kAll : KernelChoice::kReference);
    double kept = 0;
    double planned = 0;
    for (const int depth : {2, 3}) {
      const LlamaConfig config = Sized(depth, 128, 4, 2, 384, 64);
      Decoder model(config, torch::kCPU);
      model.Initialize(/*seed=*/1);
      const torch::Tensor tokens =
          torch::zeros({1, config.input().sequence_length()}, torch::kLong);
      const double before = ProcessArena().bytes_in_use();
      const torch::Tensor loss = model.LossSum(tokens, tokens);
      kept = ProcessArena().bytes_in_use() - before - kept;
      planned = SizeOf(config, {}, fused).activation_bytes - planned;
    }
    EXPECT_NEAR(kept / planned, 1, fused ? 0.01 : 0.1);
  }
}

}  // namespace
}  // namespace trainmark::llama
