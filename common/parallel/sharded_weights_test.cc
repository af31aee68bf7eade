#include "common/parallel/sharded_weights.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/device/op_recording.h"
#include "common/nn/activation_checkpointing.h"
#include "common/nn/initialize.h"
#include "common/parallel/sharding_groups.h"
#include "common/testing/ranks.h"
#include "common/testing/tensor_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// The widths between the blocks. On four ranks, some slices are short and some are empty.
constexpr int64_t kWidths[] = {6, 9, 2, 8, 5, 6};
constexpr int kBlocks = 5;

// A chain of layers, with one more that is used both first and last.
class Chain : public torch::nn::Module {
 public:
  explicit Chain(const WeightLayout& layout) : weights(*this, torch::kCPU, layout) {
    shared_ = weights.Add("shared.weight", kWidths[0], kWidths[0], ShardedWeights::kEveryBlock);
    for (int i = 0; i < kBlocks; ++i) {
      layers_.push_back(weights.Add(absl::StrCat(i, ".weight"), kWidths[i + 1], kWidths[i], i));
    }
    weights.Add("unused.weight", 3, 3, /*block=*/2);
    weights.Allocate();
    for (const Parameter& one : weights.Parameters()) {
      FillNormal(one.local, 0.7, /*seed=*/1, one.name, one.first_row);
    }
  }

  // The odd blocks are recomputed in backward.
  torch::Tensor Loss(const torch::Tensor& input) {
    Tensors x = {input};
    for (int i = 0; i < kBlocks; ++i) {
      const auto block = [this, i](const Tensors& in) -> Tensors {
        const torch::Tensor y = layers_[i](i == 0 ? shared_(in[0]) : in[0]).tanh();
        return {i + 1 == kBlocks ? shared_(y) : y};
      };
      x = weights.RunBlock(
          i, [&] { return i % 2 == 1 ? WithActivationCheckpointing(block, x) : block(x); });
    }
    return x[0].square().sum();
  }

  void Accumulate(const Tensors& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      weights.BeginPass({.is_first = i == 0, .is_last = i + 1 == inputs.size()});
      Loss(inputs[i]).backward();
      weights.FinishPass();
    }
  }

  ShardedWeights weights;

 private:
  Linear shared_;
  std::vector<Linear> layers_;
};

void ExpectTheGradientsOfOneRank(Communicator& world, const WeightLayout& layout) {
  Chain whole({});
  Chain sharded(layout);
  for (int step = 0; step < 2; ++step) {
    torch::manual_seed(step);
    const torch::Tensor inputs = torch::randn({world.shard().world_size, 3, 2, kWidths[0]});
    whole.zero_grad();
    whole.Loss(inputs.flatten(0, 2)).backward();
    sharded.Accumulate(inputs[world.shard().rank].unbind());
    for (const Parameter& one : sharded.weights.Parameters()) {
      const torch::Tensor all = whole.named_parameters()[one.name];
      const torch::Tensor gradient = all.grad().defined() ? all.grad() : torch::zeros_like(all);
      EXPECT_THAT(one.local.grad(),
                  TensorNear(gradient.narrow(0, one.first_row, one.local.size(0)), 1e-5))
          << one.name;
      // The next pass must notice an update.
      one.local.detach().mul_(0.9);
      all.detach().mul_(0.9);
    }
    const torch::NoGradGuard no_grad;
    EXPECT_THAT(sharded.Loss(inputs[0][0]), TensorNear(whole.Loss(inputs[0][0]), 1e-6));
  }
}

TEST(ShardedWeightsTest, GradientsAreThoseOfOneRank) {
  for (const int group_size : {4, 2, 1}) {
    OnRanks(4, [&](Communicator& world) {
      const ShardingGroups groups(world, group_size);
      for (const Sharding::Mode mode : {Sharding::optimizer, Sharding::full}) {
        ExpectTheGradientsOfOneRank(world, {mode, &groups, torch::kFloat, /*has_gradients=*/true});
      }
    });
  }
}

// Returns a letter for each collective and each block's computation in `work`: G starts a gather
// and g waits for it, S and s do so for a reduce-scatter, and a dot is a tanh or its backward.
std::string OrderOf(absl::FunctionRef<void()> work) {
  std::string order;
  const OpRecording recording = OpRecording::Record(work);
  for (const OpRecording::Call& call : recording.calls()) {
    const char letter = call.text == "all-gather"                ? 'G'
                        : call.text == "wait for all-gather"     ? 'g'
                        : call.text == "reduce-scatter"          ? 'S'
                        : call.text == "wait for reduce-scatter" ? 's'
                        : call.text.starts_with("aten::tanh")    ? '.'
                                                                 : '\0';
    if (letter != '\0' && !order.ends_with(letter)) order += letter;
  }
  return order;
}

TEST(ShardedWeightsTest, EachCollectiveOverlapsWithABlock) {
  OnRanks(2, [](Communicator& world) {
    const ShardingGroups groups(world, 2);
    const Tensors inputs = {torch::ones({2, kWidths[0]})};
    const std::string forward = "GgGgG.gG.gG.gG.g.";
    Chain full({Sharding::full, &groups, torch::kFloat, /*has_gradients=*/true});
    // The last two blocks are still present when backward begins.
    EXPECT_EQ(OrderOf([&] { full.Accumulate(inputs); }), forward + "GS.gGsS.gGsS.gsS.sSsSs");
    Chain kept({Sharding::optimizer, &groups, torch::kFloat, /*has_gradients=*/true});
    const std::string backward = "S.sS.sS.sS.sSsSs";
    EXPECT_EQ(OrderOf([&] { kept.Accumulate({inputs[0], inputs[0]}); }),
              forward + backward + "." + backward);
  });
}

TEST(ShardedWeightsTest, AfterGatherAllARankComputesAlone) {
  OnRanks(3, [](Communicator& world) {
    const torch::NoGradGuard no_grad;
    const ShardingGroups groups(world, 3);
    const torch::Tensor input = torch::ones({2, kWidths[0]});
    const torch::Tensor expected = Chain({}).Loss(input);
    Chain sharded({Sharding::full, &groups});
    {
      const auto gathered = sharded.weights.GatherAll();
      for (int i = 0; i < world.shard().rank; ++i)
        EXPECT_THAT(sharded.Loss(input), TensorEq(expected));
    }
    EXPECT_THAT(sharded.Loss(input), TensorEq(expected));
  });
}

}  // namespace
}  // namespace trainmark
