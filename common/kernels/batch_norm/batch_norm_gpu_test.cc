#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "common/kernels/batch_norm/batch_norm.h"
#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using NamedTensors = std::map<std::string, torch::Tensor>;

// Inputs in doubles, whose activations `type` can hold exactly.
NamedTensors RandomInputs(c10::IntArrayRef shape, torch::Dtype type, bool add) {
  torch::manual_seed(1);
  const auto activations = [&] { return (torch::randn(shape) + 1).to(type); };
  NamedTensors inputs = {{"x", activations()},
                         {"dy", activations() - 1},
                         {"weight", torch::randn(shape[1])},
                         {"bias", torch::randn(shape[1])},
                         {"running_mean", torch::randn(shape[1])},
                         {"running_var", torch::rand(shape[1]) + 0.5}};
  if (add) inputs["residual"] = activations();
  for (auto& [name, tensor] : inputs) tensor = tensor.to(torch::kDouble);
  return inputs;
}

// The output, the running statistics and the gradients.
template <typename Function>
NamedTensors Results(Function function, NamedTensors in, const BatchNormOptions& options,
                     torch::Dtype type, torch::Device device) {
  for (auto& [name, tensor] : in) {
    const bool as_is = tensor.dim() > 1 || type == torch::kDouble;
    tensor = tensor.to(device, as_is ? type : torch::kFloat, /*non_blocking=*/false, /*copy=*/true);
    tensor.requires_grad_(name != "dy" && !name.starts_with("running"));
  }
  const torch::Tensor y =
      function(in["x"], in["residual"],
               {in["weight"], in["bias"], in["running_mean"], in["running_var"]}, options);
  y.backward(in["dy"]);
  NamedTensors out = {
      {"y", y}, {"running_mean", in["running_mean"]}, {"running_var", in["running_var"]}};
  for (const auto& [name, tensor] : in) {
    if (tensor.defined() && tensor.requires_grad()) out["d" + name] = tensor.grad();
  }
  return out;
}

void ExpectToMatchTheReference(c10::IntArrayRef shape, torch::Dtype type, bool add,
                               const BatchNormOptions& options) {
  NamedTensors inputs = RandomInputs(shape, type, add);
  const auto exact = [&](const BatchNormOptions& form) {
    return Results(BatchNormAddReluReference, inputs, form, torch::kDouble, torch::kCPU);
  };
  // Where the ReLU's input is all but zero, rounding decides whether a gradient passes.
  inputs["dy"] *= exact({.batch_statistics = options.batch_statistics})["y"].detach().abs() > 1e-4;
  const NamedTensors actual = Results(BatchNormAddRelu, inputs, options, type, TestGpu());
  EXPECT_THAT(actual.at("y").grad_fn()->name(), testing::HasSubstr("GpuBatchNorm"));
  for (const auto& [name, expected] : exact(options)) {
    const torch::Dtype stored = actual.at(name).scalar_type();
    const double tolerance = stored == torch::kBFloat16 ? kBfloat16Epsilon / 2
                             : stored == torch::kHalf   ? kHalfEpsilon / 2
                                                        : 16 * kFloatEpsilon;
    EXPECT_THAT(actual.at(name), TensorNear(expected, tolerance))
        << name << " for " << type << shape;
  }
}

// The parameters are batch statistics, a residual, and a ReLU.
class GpuBatchNormTest : public testing::TestWithParam<std::tuple<bool, bool, bool>> {};

TEST_P(GpuBatchNormTest, MatchesTheReferenceInEachFormAndType) {
  const auto [batch_statistics, add, relu] = GetParam();
  for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
    ExpectToMatchTheReference({5, 48, 7, 9}, type, add,
                              {.batch_statistics = batch_statistics, .relu = relu});
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuBatchNormTest,
                         testing::Combine(testing::Bool(), testing::Bool(), testing::Bool()));

TEST(GpuBatchNormShapeTest, MatchesTheReferenceInEachTiling) {
  // One pack; a tile that is not full; many tiles; and strips long enough to load ahead.
  const std::vector<std::vector<int64_t>> shapes = {
      {2, 8, 3, 1}, {3, 264, 5, 5}, {8, 2048, 7, 7}, {7, 64, 112, 101}};
  for (const std::vector<int64_t>& shape : shapes) {
    ExpectToMatchTheReference(shape, torch::kBFloat16, /*add=*/true, {.relu = true});
  }
}

TEST(GpuBatchNormRangeTest, KeepsASmallVarianceAndANan) {
  const torch::Device device = TestGpu();
  const BatchNormTensors tensors = {torch::ones(16, device), torch::zeros(16, device),
                                    torch::zeros(16, device), torch::ones(16, device)};
  const torch::Tensor x = (torch::randn({8, 16, 32, 32}) + 1e4).to(device);
  BatchNormAddRelu(x, {}, tensors, {.momentum = 1});
  EXPECT_THAT(tensors.running_var,
              TensorNear(x.to(torch::kDouble).var({0, 2, 3}), 16 * kFloatEpsilon));
  EXPECT_TRUE(BatchNormAddRelu(x * NAN, {}, tensors, {.relu = true}).isnan().all().item<bool>());
}

}  // namespace
}  // namespace trainmark
