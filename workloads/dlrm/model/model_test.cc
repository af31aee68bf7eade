#include "workloads/dlrm/model/model.h"

#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/checkpoint/state.h"
#include "common/device/fast_path.h"
#include "common/testing/oracle.h"
#include "common/testing/ranks.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/model/names.h"
#include "workloads/dlrm/model/optimizer.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {
namespace {

// The sizes of model_oracle.py.
DlrmConfig Small(ModelConfig::Interaction interaction) {
  DlrmConfig config;
  ModelConfig& model = *config.mutable_model();
  model.set_interaction(interaction);
  for (int i = 0; i < kTables; ++i) {
    model.add_table_rows(3 + 41 * (i % 7) * (i % 7));
    model.add_multi_hot(interaction == ModelConfig::dot ? 1 : 1 + i % 4);
  }
  model.set_embedding_width(16);
  model.add_bottom_widths(24);
  model.add_top_widths(40);
  model.add_top_widths(20);
  model.set_cross_layers(2);
  model.set_cross_rank(8);
  config.mutable_optimizer()->set_kind(interaction == ModelConfig::dot ? OptimizerConfig::sgd
                                                                       : OptimizerConfig::adagrad);
  config.mutable_optimizer()->set_epsilon(0x1p-20);
  return config;
}

State WeightsOf(const Model& model) {
  State state;
  model.AddTo(state);
  return state;
}

torch::Tensor OwnRows(const torch::Tensor& whole, const State::Entry& entry) {
  return whole.narrow(0, entry.rows ? entry.rows->first : 0, entry.value.size(0));
}

// The gradients after backward, under the weights' names.
State GradientsOf(Model& model) {
  State state;
  for (const auto& parameter : model.network.named_parameters()) {
    state.Add(parameter.key(), parameter->grad());
  }
  const torch::Tensor owned = torch::zeros_like(model.tables.owned());
  const torch::Tensor one = torch::ones({});
  const auto [lookup, sums_gradient] = model.tables.Gradient();
  UpdateRows(lookup, sums_gradient, {owned},
             {.rate = -one, .gradient_scale = one, .apply = one > 0});
  const torch::Tensor& replicated = model.tables.replicated();
  model.tables.AddTo(state, replicated.numel() > 0 ? replicated.grad() : replicated, owned);
  return state;
}

void ExpectToTrainAsTheOracle(const TensorFile& oracle, ModelConfig::Interaction interaction,
                              Communicator& communicator) {
  const Shard shard = communicator.shard();
  const auto expected = [&](const auto&... path) {
    return oracle.tensors.at(
        absl::StrCat(ModelConfig::Interaction_Name(interaction), "/", path...));
  };
  const auto expect_near = [&](const State& state, const std::string& prefix) {
    for (const auto& [name, entry] : state.tensors()) {
      EXPECT_THAT(entry.value, TensorNear(OwnRows(expected(prefix, name), entry), 1e-5))
          << prefix << name;
    }
  };
  const DlrmConfig config = Small(interaction);
  Model model(config.model(), ShardingPlan(Shape(config.model()), shard.world_size, 50), /*seed=*/1,
              torch::kCPU, communicator);
  const State weights = WeightsOf(model);
  for (const auto& [name, entry] : weights.tensors()) {
    entry.value.detach().copy_(OwnRows(expected("first/", name), entry));
  }
  DlrmOptimizer optimizer(config.optimizer(), model.network, model.tables);
  StepState state(torch::kCPU);
  state.learning_rate.fill_(interaction == ModelConfig::dot ? 0.125 : 0x1p-7);
  for (int step = 0; step < 4; ++step) {
    const auto share = [&](const char* name) {
      return expected(step, "/", name).chunk(shard.world_size)[shard.rank];
    };
    const Batch batch = {
        {}, {{"dense", share("dense")}, {"ids", share("ids")}, {"labels", share("labels")}}};
    EXPECT_THAT(model.Logits(batch), TensorNear(share("logits"), 1e-5));
    for (const torch::Tensor& weight : optimizer.ReplicatedParameters())
      weight.mutable_grad().reset();
    (model.Loss(batch) / shard.world_size).backward();
    for (const torch::Tensor& weight : optimizer.ReplicatedParameters())
      communicator.Sum(weight.grad());
    expect_near(GradientsOf(model), absl::StrCat(step, "/gradient/"));
    optimizer.Update(state);
  }
  expect_near(weights, "last/");
}

TEST(ModelTest, LogitsGradientsAndWeightsMatchPyTorchOnAnyNumberOfRanks) {
  const TensorFile oracle = RunOracle();
  for (const int ranks : {1, 2, 3}) {
    OnRanks(ranks, [&](Communicator& communicator) {
      for (const KernelChoice kernels : {KernelChoice::kAll, KernelChoice::kReference}) {
        SCOPED_TRACE(testing::Message() << ranks << " ranks, choice " << static_cast<int>(kernels));
        ChooseKernels(kernels);
        ExpectToTrainAsTheOracle(oracle, ModelConfig::dot, communicator);
        ExpectToTrainAsTheOracle(oracle, ModelConfig::cross, communicator);
      }
    });
  }
}

TEST(ModelTest, ARowStartsFromItsSeedTableAndNumberUnderAnyPlan) {
  OnRanks(3, [](Communicator& communicator) {
    ModelConfig config = Small(ModelConfig::cross).model();
    config.set_table_rows(0, 100'000);
    const auto start = [&](int64_t replicate_up_to_rows, uint64_t seed) {
      return WeightsOf(Model(config, ShardingPlan(Shape(config), 3, replicate_up_to_rows), seed,
                             torch::kCPU, communicator))
          .tensors();
    };
    const auto whole = start(INT32_MAX, 1);
    for (const auto& [name, entry] : start(0, 1)) {
      EXPECT_THAT(entry.value, TensorEq(OwnRows(whole.at(name).value, entry))) << name;
    }
    const WeightNames names(config);
    const torch::Tensor& first = whole.at(names.Table(0)).value;
    EXPECT_NEAR(first.max().item<float>() * std::sqrt(100'000), 1, 1e-3);
    EXPECT_NEAR(first.min().item<float>() * std::sqrt(100'000), -1, 1e-3);
    EXPECT_FALSE(first.equal(start(INT32_MAX, 2).at(names.Table(0)).value));
    EXPECT_FALSE(whole.at(names.Table(1)).value.equal(whole.at(names.Table(8)).value));
  });
}

}  // namespace
}  // namespace trainmark::dlrm
