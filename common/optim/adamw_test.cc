#include "common/optim/adamw.h"

#include <algorithm>

#include "common/optim/moving_average.h"
#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/optim/adamw.h"

namespace trainmark {
namespace {

struct Layer : torch::nn::Module {
  const torch::Tensor weight = register_parameter("weight", torch::full({2, 3}, 4.0));
  const torch::Tensor bias = register_parameter("bias", torch::full(2, 4.0));
  const torch::Tensor scale = register_parameter("scale", torch::full(2, 4.0));
};

ParameterGroupConfig& AddGroup(AdamW::Options& options, const char* names) {
  ParameterGroupConfig& group = *options.groups.Add();
  group.set_names(names);
  return group;
}

// The oracles are lerp and one LibTorch AdamW for each group. The third step simulates an overflow.
TEST(AdamWOptimizerTest, GroupsFreezingAndTheAverageMatchLibTorch) {
  const Layer ours, average, theirs, expected_average;
  AdamW::Options options = {.weight_decay = 0.1};
  AddGroup(options, "scale").set_frozen(true);
  ParameterGroupConfig& biases = AddGroup(options, "b*");
  biases.set_weight_decay(0);
  biases.set_rate_factor(2);
  AdamW optimizer(options, ours);
  ASSERT_THAT(optimizer.Validate(), IsOk());
  EXPECT_EQ(optimizer.ReplicatedParameters().size(), 2);
  MovingAverage averaging(ours, average, 0.25);
  torch::optim::AdamW of_weight({theirs.weight},
                                torch::optim::AdamWOptions(0.125).weight_decay(0.1));
  torch::optim::AdamW of_bias({theirs.bias}, torch::optim::AdamWOptions(0.25).weight_decay(0));

  const StepState step(torch::kCPU);
  step.learning_rate.fill_(0.125);
  for (int updates = 0; const bool apply : {true, true, false, true, true, true}) {
    theirs.weight.mutable_grad() = torch::randn({2, 3});
    theirs.bias.mutable_grad() = torch::randn(2);
    ours.weight.mutable_grad() = theirs.weight.grad().clone();
    ours.bias.mutable_grad() = theirs.bias.grad().clone();
    step.apply.fill_(apply);
    optimizer.Update(step);
    averaging.Update(optimizer.updates(), step.apply);
    if (!apply) continue;
    of_weight.step();
    of_bias.step();
    ++updates;
    expected_average.weight.detach().lerp_(theirs.weight.detach(),
                                           1 - std::min(0.25, updates / (9.0 + updates)));
  }
  EXPECT_THAT(ours.weight, TensorNear(theirs.weight, 16 * kFloatEpsilon));
  EXPECT_THAT(ours.bias, TensorNear(theirs.bias, 16 * kFloatEpsilon));
  EXPECT_THAT(ours.scale, TensorEq(theirs.scale));
  EXPECT_THAT(average.weight, TensorNear(expected_average.weight, 16 * kFloatEpsilon));
}

TEST(AdamWOptimizerTest, AShardedParameterHasSlicedStateAndIsNotSummed) {
  const torch::Tensor rows = torch::ones({2, 3}, torch::requires_grad());
  rows.mutable_grad() = torch::full({2, 3}, 2.0);
  ParameterSet parameters;
  parameters.AddSharded("table", rows, /*first_row=*/4, /*total_rows=*/10);
  const AdamW optimizer({}, parameters);
  EXPECT_THAT(optimizer.ReplicatedParameters(), testing::IsEmpty());
  EXPECT_FLOAT_EQ(optimizer.ShardedSquaredNorm().item<float>(), 24);
  State state;
  optimizer.AddState(state);
  EXPECT_THAT(state.tensors().at("table/first").rows,
              testing::Optional(testing::FieldsAre(4, 10, false)));
}

TEST(AdamWOptimizerTest, ATiedWeightIsTrainedOnce) {
  Layer layer;
  layer.register_parameter("tied", layer.weight);
  EXPECT_EQ(AdamW({}, layer).ReplicatedParameters().size(), 3);
}

TEST(AdamWOptimizerTest, FreezingEverythingIsBadInput) {
  AdamW::Options options;
  AddGroup(options, "*").set_frozen(true);
  EXPECT_THAT(AdamW(options, Layer()).Validate(), IsBadInputNaming("every parameter is frozen"));
}

}  // namespace
}  // namespace trainmark
