// Checks a fast kernel's results and gradients against its reference.

#ifndef TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_
#define TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "common/device/fast_path.h"
#include "common/device/precision.h"
#include "common/kernels/launch.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {

// Runs `call` in fp32 on the GPU under test, and again in fp64 on the CPU with the reference
// kernels, and expects matching results and gradients. `function` is part of the name of the
// autograd function that must have produced the first result, or is empty to skip that check.
inline void ExpectToMatchTheReference(const std::string& function, const Tensors& inputs,
                                      absl::FunctionRef<Tensors(const Tensors&)> call) {
  const auto run = [&](torch::Device device, torch::Dtype type) {
    Tensors leaves, gradients;
    for (const torch::Tensor& input : inputs)
      leaves.push_back(input.to(device, type).detach().requires_grad_());
    Tensors all = call(leaves);
    torch::manual_seed(1);
    for (const torch::Tensor& result : all)
      gradients.push_back(torch::randn(result.sizes()).to(device, type));
    for (const torch::Tensor& gradient : torch::autograd::grad(all, leaves, gradients))
      all.push_back(gradient);
    return all;
  };
  const Tensors actual = run(TestGpu(), torch::kFloat);
  EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr(function));
  ChooseKernels(KernelChoice::kReference);
  const Tensors expected = run(torch::kCPU, torch::kDouble);
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_THAT(actual[i], TensorNear(expected[i], 32 * kFloatEpsilon)) << "tensor " << i;
  }
}

// Converts an input to the type that a matrix product would have given it. Doubles stay as they
// are.
inline torch::Tensor AsActivation(const torch::Tensor& x) {
  return x.scalar_type() == torch::kDouble ? x : x.to(AutocastType(x.device()));
}

// Like ExpectToMatchTheReference, for every version of an operator: on the GPU under test in each
// precision, and on the CPU with each instruction set. `exact` computes the same in fp64.
inline void ExpectAllVersionsToMatch(const std::string& function, const Tensors& inputs,
                                     absl::FunctionRef<Tensors(const Tensors&)> call,
                                     absl::FunctionRef<Tensors(const Tensors&)> exact) {
  // These values are exact in every precision.
  const auto coarse = [](const torch::Tensor& x) {
    return x.to(torch::kBFloat16).to(torch::kHalf);
  };
  const auto run = [&](auto operation, torch::Device device, torch::Dtype type,
                       Precision::Value precision) {
    Tensors leaves, gradients;
    for (const torch::Tensor& input : inputs)
      leaves.push_back(coarse(input).to(device, type).requires_grad_());
    Tensors all = [&] {
      const Autocast autocast(precision, device);
      return operation(leaves);
    }();
    torch::manual_seed(1);
    for (const torch::Tensor& result : all) {
      gradients.push_back(coarse(torch::randn(result.sizes())).to(result.options()));
    }
    for (const torch::Tensor& gradient : torch::autograd::grad(all, leaves, gradients))
      all.push_back(gradient);
    return all;
  };
  const Tensors expected = run(exact, torch::kCPU, torch::kDouble, Precision::fp32);
  const auto check = [&](torch::Device device, Precision::Value precision, double tolerance) {
    const Tensors actual = run(call, device, torch::kFloat, precision);
    EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr(function));
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_THAT(actual[i], TensorNear(expected[i], tolerance))
          << "tensor " << i << " in " << Precision::Value_Name(precision);
    }
  };
  check(TestGpu(), Precision::fp32, 32 * kFloatEpsilon);
  check(TestGpu(), Precision::bf16, kBfloat16Epsilon);
  check(TestGpu(), Precision::fp16, kHalfEpsilon);
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([&] {
    check(torch::kCPU, Precision::fp32, 32 * kFloatEpsilon);
    check(torch::kCPU, Precision::bf16, kBfloat16Epsilon);
  });
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_
