#include "common/parallel/gradient_reducer.h"

#include <chrono>
#include <string>
#include <thread>

#include "common/device/fast_path.h"
#include "common/device/op_recording.h"
#include "common/distributed/collectives/communicator.h"
#include "common/kernels/linear/linear.h"
#include "common/nn/activation_checkpointing.h"
#include "common/testing/gpu.h"
#include "common/testing/ranks.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

torch::Tensor Ones() { return torch::ones(4, torch::requires_grad()); }

TEST(GradientReducerTest, AParameterUnusedOnOneRankDoesNotShiftTheBuckets) {
  OnRanks(3, [](Communicator& communicator) {
    const int rank = communicator.shard().rank;
    const torch::Tensor always = Ones();
    const torch::Tensor sometimes = Ones();
    const torch::Tensor never = Ones();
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
    const torch::Tensor early = Ones();
    const torch::Tensor late = Ones();
    GradientReducer reducer({early, late}, communicator, /*bucket_bytes=*/1);
    const torch::Tensor loss = (early.tanh() * late).sum();
    const OpRecording recording = OpRecording::Record([&] { reducer.BackwardAndSum(loss); });
    std::string calls;
    for (const OpRecording::Call& call : recording.calls()) calls += call.text + "; ";
    EXPECT_THAT(calls, testing::ContainsRegex(
                           "all-reduce;.*tanh_backward.*all-reduce;.*wait for all-reduce"));
  });
}

TEST(GradientReducerTest, AWeightSharedByRecomputedSegmentsIsSummedWhole) {
  OnRanks(2, [](Communicator& communicator) {
    const torch::Tensor early = Ones();
    const torch::Tensor shared = Ones();
    GradientReducer reducer({early, shared}, communicator, /*bucket_bytes=*/1);
    const auto segment = [&](const Tensors& in) -> Tensors {
      // If a bucket is sent too early, this pause lets its all-reduce finish.
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return {in[0] * shared};
    };
    Tensors x = {early * (1 + communicator.shard().rank)};
    for (int i = 0; i < 3; ++i) x = WithActivationCheckpointing(segment, x);
    reducer.Zero();
    reducer.BackwardAndSum(x[0].sum());
    EXPECT_THAT(shared.grad(), TensorEq(torch::full(4, 3 * (1 + 2))));
    EXPECT_THAT(early.grad(), TensorEq(torch::full(4, 1 + 2)));
  });
}

TEST(GradientReducerTest, AProductWritesIntoTheBufferOnlyOnceInAStep) {
  const torch::Device gpu = TestGpu();
  Communicator alone;
  const torch::Tensor weight = torch::eye(8, gpu).requires_grad_();
  const torch::Tensor x = torch::ones({2, 8}, gpu);
  GradientReducer reducer({weight}, alone);

  reducer.Zero();
  const torch::Tensor loss = FastLinear(x, weight).sum();
  const OpRecording recording = OpRecording::Record([&] { reducer.BackwardAndSum(loss); });
  for (const OpRecording::Call& call : recording.calls())
    EXPECT_THAT(call.text, testing::Not(testing::HasSubstr("copy_")));
  EXPECT_THAT(reducer.flat(), TensorEq(torch::full(64, 2)));

  // Neither a second use of the weight nor a second micro-batch may overwrite what is there.
  reducer.Zero();
  FastLinear(3 * FastLinear(x, weight), weight).sum().backward();
  reducer.BackwardAndSum(FastLinear(x, weight).sum());
  EXPECT_THAT(reducer.flat(), TensorEq(torch::full(64, 6 + 6 + 2)));
  ChooseKernels(KernelChoice::kAuto);
}

TEST(GradientReducerTest, ARecomputedSegmentTrainsEvenIfNoInputNeedsAGradient) {
  Communicator alone;
  const torch::Tensor weight = Ones();
  GradientReducer reducer({weight}, alone);
  const auto segment = [&](const Tensors& in) -> Tensors { return {in[0] * weight, in[0] + 1}; };
  const Tensors y = WithActivationCheckpointing(segment, {torch::full(4, 5.0f)});
  EXPECT_FALSE(y[1].requires_grad());
  reducer.BackwardAndSum(y[0].sum());
  EXPECT_THAT(weight.grad(), TensorEq(torch::full(4, 5)));
}

TEST(GradientReducerTest, ANestedBackwardThatRepeatsAParameterIsRefused) {
  Communicator alone;
  const torch::Tensor weight = Ones();
  GradientReducer reducer({weight}, alone);
  const torch::Tensor nested = weight.sum();
  const torch::Tensor loss = weight.exp().sum();
  loss.register_hook([&](const torch::Tensor& /*gradient*/) { nested.backward(); });
  EXPECT_THAT([&] { reducer.BackwardAndSum(loss); },
              testing::ThrowsMessage<c10::Error>(testing::HasSubstr("two gradients")));
}

TEST(GradientReducerTest, AccumulatedGradientsAreSummedOnce) {
  OnRanks(2, [](Communicator& communicator) {
    const torch::Tensor parameter = Ones();
    GradientReducer reducer({parameter}, communicator);
    parameter.sum().backward();
    parameter.sum().backward();
    reducer.BackwardAndSum(10 * parameter.sum());
    EXPECT_THAT(parameter.grad(), TensorEq(torch::full(4, 24)));
  });
}

}  // namespace
}  // namespace trainmark
