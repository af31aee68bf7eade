#include "common/device/op_recording.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/device/direct_call.h"
#include "common/device/graph.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

bool Waits(absl::FunctionRef<void()> work) {
  return std::ranges::any_of(OpRecording::Record(work).calls(), &OpRecording::Call::waits);
}

std::string Text(absl::FunctionRef<void()> work) {
  const OpRecording recording = OpRecording::Record(work);
  std::string text;
  for (const OpRecording::Call& call : recording.calls()) text += call.text;
  return text;
}

TEST(OpRecordingTest, KnowsWhichOperatorsWait) {
  const torch::Tensor x = torch::arange(4.0);
  const torch::Tensor mask = x > 1;
  const torch::Tensor places = torch::arange(2);
  EXPECT_TRUE(Waits([&] { x.sum().item<float>(); }));
  EXPECT_TRUE(Waits([&] { x.nonzero(); }));
  EXPECT_TRUE(Waits([&] { x.equal(x); }));
  EXPECT_TRUE(Waits([&] { x.masked_select(mask); }));
  EXPECT_TRUE(Waits([&] { x.index({mask}); }));
  EXPECT_TRUE(Waits([&] { x.clone().index_put_({mask}, torch::ones(2)); }));
  EXPECT_FALSE(Waits([&] { x.index({places}); }));
  EXPECT_FALSE(Waits([&] { torch::where(mask, x, 0).sum(); }));
}

TEST(OpRecordingTest, TheTextShowsScalarsAndShapesButNotContents) {
  const torch::Tensor x = torch::rand(3);
  const torch::Tensor y = torch::rand(3);
  EXPECT_EQ(Text([&] { x * 2; }), Text([&] { y * 2; }));
  EXPECT_NE(Text([&] { x * 2; }), Text([&] { x * 2.000001; }));
  EXPECT_NE(Text([&] { x.clamp_min(0.1); }), Text([&] { x.clamp_min(0.1000001); }));
  EXPECT_NE(Text([&] { x.unsqueeze(0); }), Text([&] { x.unsqueeze(1); }));
}

TEST(OpRecordingTest, AReplayKeepsTheScalarsThatWereRecorded) {
  const torch::Tensor x = torch::ones(3);
  double factor = 2;
  torch::Tensor y;
  int calls = 0;
  const OpRecording recording = OpRecording::Record([&] {
    y = x * factor;
    RunDirectly({DirectCall::kKernel, "count", /*bytes=*/0, [&] { ++calls; }});
  });
  x.fill_(5);
  factor = 3;
  recording.Replay();
  EXPECT_THAT(y, TensorEq(torch::full(3, 10)));
  EXPECT_EQ(calls, 2);
}

TEST(OpRecordingTest, AGraphRefusesWorkThatWaits) {
  EXPECT_THAT([] { const Graph graph(torch::kCPU, [] { torch::ones(1).item<float>(); }); },
              testing::ThrowsMessage<c10::Error>(testing::HasSubstr("_local_scalar_dense")));
}

}  // namespace
}  // namespace trainmark
