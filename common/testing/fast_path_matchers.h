// Checks a fast kernel's results and gradients against its reference.

#ifndef TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_
#define TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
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

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_FAST_PATH_MATCHERS_H_
