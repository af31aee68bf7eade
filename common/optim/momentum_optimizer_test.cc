#include "common/optim/momentum_optimizer.h"

#include <cmath>
#include <string>
#include <tuple>

#include "common/device/fast_path.h"
#include "common/lr/schedule.h"
#include "common/optim/momentum_optimizer.pb.h"
#include "common/optim/step_state.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using Kind = MomentumOptimizerConfig::Kind;

class MomentumOptimizerTest : public testing::TestWithParam<std::tuple<Kind, KernelChoice>> {};

const std::map<std::string, torch::Tensor>& Oracle() {
  static const auto oracle = RunOracle().tensors;
  return oracle;
}

TEST(ParameterGroupTest, EachFollowsTheScheduleAtItsOwnRate) {
  torch::nn::Module model;
  for (const std::string name : {"large", "bias"}) {
    model.register_parameter(name, Oracle().at("start/" + name).clone());
  }
  MomentumOptimizerConfig config;
  config.set_weight_decay(0.01);
  ParameterGroupConfig& group = *config.add_groups();
  group.set_names("b*");
  group.set_rate_factor(2);
  group.set_weight_decay(0.5);
  MomentumOptimizer optimizer(config, model);
  ASSERT_THAT(optimizer.Validate(), IsOk());

  ScheduleConfig rates;
  rates.set_peak_learning_rate(0.5);
  rates.set_decay(ScheduleConfig::step);
  rates.set_drop_factor(0.5);
  for (const int step : {1, 2}) rates.add_drop_steps(step);
  const StepState state(torch::kCPU);
  for (int step = 0; step < 3; ++step) {
    state.learning_rate.fill_(Schedule::Create(rates, 3)->RateAt(step));
    for (const auto& parameter : model.named_parameters()) {
      parameter->mutable_grad() = Oracle().at("gradients/" + parameter.key())[step];
    }
    optimizer.Update(state);
  }
  for (const auto& parameter : model.named_parameters()) {
    EXPECT_THAT(*parameter,
                TensorNear(Oracle().at("groups/" + parameter.key()), 4 * kFloatEpsilon));
  }

  config.add_groups()->set_names("bias");
  EXPECT_THAT(MomentumOptimizer(config, model).Validate(), IsBadInputNaming("left for 'bias'"));
}

TEST_P(MomentumOptimizerTest, FollowsItsFormulaAndSkipsAnOverflow) {
  const auto& oracle = Oracle();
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
