#include "common/device/cost_meter.h"

#include "absl/functional/function_ref.h"
#include "common/device/stand_in.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/types.h"

namespace trainmark {
namespace {

using testing::FieldsAre;

// Returns the cost of `work` on a matrix of 100 by 10 floats, which has 4,000 bytes.
Cost CostOf(absl::FunctionRef<void(const torch::Tensor&)> work) {
  Cost cost;
  WithStandInDevice([&](torch::Device device) {
    const torch::Tensor x = torch::ones({100, 10}, device);
    cost = MeasureCost([&] { work(x); }).Total();
  });
  return cost;
}

TEST(CostMeterTest, CountsEachTensorOnceAndAViewNotAtAll) {
  EXPECT_THAT(CostOf([](const auto& x) { x.t().exp(); }), FieldsAre(0, 8000, 1, 0));
  EXPECT_THAT(CostOf([](const auto& x) { x.add_(x[0].expand_as(x).clone()); }),
              FieldsAre(0, 40 + 4000 + 12000, 2, 0));
  EXPECT_THAT(CostOf([](const auto& x) { torch::empty_like(x).zero_(); }),
              FieldsAre(0, 4000, 1, 0));
  EXPECT_THAT(CostOf([](const auto& /*x*/) { torch::ones(1000).exp(); }), FieldsAre(0, 0, 0, 0));
}

TEST(CostMeterTest, CountsTheProductsOfForwardAndBackward) {
  const Cost cost = CostOf([](const torch::Tensor& x) {
    const torch::Tensor weight = x.slice(0, 0, 7).detach().requires_grad_();
    torch::linear(x, weight).sum().backward();
  });
  EXPECT_EQ(cost.flops, 2 * (2 * 100 * 10 * 7));
}

TEST(CostMeterTest, SeesEveryKindOfWaitForTheDevice) {
  EXPECT_EQ(CostOf([](const torch::Tensor& x) { x.sum().item<float>(); }).host_waits, 1);
  EXPECT_EQ(CostOf([](const auto& x) { x.nonzero(); }).host_waits, 1);
  EXPECT_EQ(CostOf([](const auto& x) { x.cpu(); }).host_waits, 1);
  EXPECT_EQ(CostOf([](const auto& x) { x.copy_(torch::ones(10)); }).host_waits, 1);
  EXPECT_EQ(CostOf([](const auto& x) { torch::tensor({1, 2}, x.device()); }).host_waits, 1);
}

TEST(StandInTest, RefusesTensorsOfTheHostAsAGpuDoes) {
  WithStandInDevice([](torch::Device device) {
    const torch::Tensor x = torch::ones(3, device);
    EXPECT_EQ((x.view({3, 1}) * torch::scalar_tensor(2)).device(), device);
    EXPECT_EQ(x.cpu().add(torch::ones(3)).sum().item<float>(), 6);
    EXPECT_THAT(
        [&] { x.slice(0, 1) + torch::arange(2); },
        testing::ThrowsMessage<c10::Error>(testing::HasSubstr("both the host and the device")));
    EXPECT_THROW(torch::cat({torch::zeros(1), x}), c10::Error);
    EXPECT_THROW(torch::zeros({}).add_(x.sum()), c10::Error);
  });
}

}  // namespace
}  // namespace trainmark
