#include "common/optim/momentum_optimizer.h"

#include <cmath>
#include <string>
#include <tuple>

#include "common/kernels/choice.h"
#include "common/optim/momentum_optimizer.pb.h"
#include "common/optim/step_state.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/oracle.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using Kind = MomentumOptimizerConfig::Kind;

class MomentumOptimizerTest : public testing::TestWithParam<std::tuple<Kind, KernelChoice>> {};

TEST_P(MomentumOptimizerTest, FollowsItsFormulaAndSkipsAnOverflow) {
  static const auto oracle = RunOracle().tensors;
  const auto [kind, kernels] = GetParam();
  ChooseKernels(kernels);
  MomentumOptimizerConfig config;
  config.set_kind(kind);
  config.set_weight_decay(0.01);
  config.set_trust(0.02);
  const std::string prefix = kind == MomentumOptimizerConfig::lars ? "lars/" : "sgd/";

  ForEachInstructionSet([&] {
    torch::nn::Module model;
    for (const std::string name : {"large", "bias", "zero_weight", "zero_gradient"}) {
      model.register_parameter(name, oracle.at("start/" + name).clone());
    }
    MomentumOptimizer optimizer(config, model);
    const StepState state(torch::kCPU);
    constexpr double kLossScale = 8;
    state.gradient_scale.fill_(1 / kLossScale);
    for (int step = 0; step < 3; ++step) {
      state.learning_rate.copy_(oracle.at("rates")[step]);
      for (const bool overflow : {true, false}) {
        for (const auto& parameter : model.named_parameters()) {
          parameter->mutable_grad() =
              oracle.at("gradients/" + parameter.key())[step] * (overflow ? NAN : kLossScale);
        }
        state.apply.fill_(!overflow);
        optimizer.Update(state);
      }
    }
    for (const auto& parameter : model.named_parameters()) {
      const std::string name = prefix + parameter.key();
      EXPECT_THAT(*parameter, TensorNear(oracle.at(name), 4 * kFloatEpsilon)) << name;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(
    Kinds, MomentumOptimizerTest,
    testing::Combine(testing::Values(MomentumOptimizerConfig::sgd, MomentumOptimizerConfig::lars),
                     testing::Values(KernelChoice::kAll, KernelChoice::kReference)));

}  // namespace
}  // namespace trainmark
