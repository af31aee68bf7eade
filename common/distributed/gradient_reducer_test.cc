#include "common/distributed/gradient_reducer.h"

#include <string>

#include "common/device/tape.h"
#include "common/distributed/communicator.h"
#include "common/testing/ranks.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

torch::Tensor Parameter() { return torch::ones(4, torch::requires_grad()); }

TEST(GradientReducerTest, AParameterUnusedOnOneRankDoesNotShiftTheBuckets) {
  OnRanks(3, [](Communicator& communicator) {
    const int rank = communicator.shard().rank;
    const torch::Tensor always = Parameter();
    const torch::Tensor sometimes = Parameter();
    const torch::Tensor never = Parameter();
    GradientReducer reducer({always, never, sometimes}, communicator, /*bucket_bytes=*/1);
    for (int step = 0; step < 2; ++step) {
      reducer.Zero();
      reducer.BackwardAndSum((rank == 1 ? always : always + 10 * sometimes).sum());
      EXPECT_THAT(always.grad(), TensorEq(torch::full(4, 3)));
      EXPECT_THAT(sometimes.grad(), TensorEq(torch::full(4, 20)));
      EXPECT_THAT(never.grad(), TensorEq(torch::zeros(4)));
    }
  });
}

TEST(GradientReducerTest, ABucketIsSentWhileBackwardGoesOn) {
  OnRanks(2, [](Communicator& communicator) {
    const torch::Tensor early = Parameter();
    const torch::Tensor late = Parameter();
    GradientReducer reducer({early, late}, communicator, /*bucket_bytes=*/1);
    const torch::Tensor loss = (early.tanh() * late).sum();
    const Tape tape = Tape::Record([&] { reducer.BackwardAndSum(loss); });
    std::string calls;
    for (const Tape::Call& call : tape.calls()) calls += call.text + "; ";
    EXPECT_THAT(calls, testing::ContainsRegex(
                           "all-reduce;.*tanh_backward.*all-reduce;.*finish all-reduces"));
  });
}

TEST(GradientReducerTest, AccumulatedGradientsAreSummedOnce) {
  OnRanks(2, [](Communicator& communicator) {
    const torch::Tensor parameter = Parameter();
    GradientReducer reducer({parameter}, communicator);
    parameter.sum().backward();
    parameter.sum().backward();
    reducer.BackwardAndSum(10 * parameter.sum());
    EXPECT_THAT(parameter.grad(), TensorEq(torch::full(4, 24)));
  });
}

}  // namespace
}  // namespace trainmark
