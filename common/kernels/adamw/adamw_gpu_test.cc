#include "common/kernels/adamw/adamw.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/optim/adamw.h"

namespace trainmark {
namespace {

// LibTorch's own AdamW, in doubles, is the oracle. The third step simulates an overflow.
void ExpectToMatchLibTorch(torch::Device device) {
  torch::manual_seed(1);
  // More tensors than one launch holds, among them the sizes at which the indexing changes.
  std::vector<int64_t> sizes = {40'001, 1, 15, 255, 1024, 8191, 8192, 8193};
  while (sizes.size() < 70) sizes.push_back(3 * sizes.size());
  std::vector<AdamTensors> actual;
  std::vector<torch::Tensor> weights;
  for (const int64_t size : sizes) {
    const torch::Tensor start = (4 + torch::randn(size)).to(device);
    actual.push_back({start, 0 * start, 0 * start});
    actual.back().rounded = start.to(torch::kBFloat16);
    weights.push_back(start.cpu().to(torch::kDouble));
  }
  torch::optim::AdamW oracle(weights, torch::optim::AdamWOptions(0.5).weight_decay(0.1).eps(0.01));
  const AdamStep step = {.beta1 = 0.9,
                         .beta2 = 0.999,
                         .epsilon = 0.01,
                         .weight_decay = 0.1,
                         .rate = torch::full({}, 0.5, device),
                         .gradient_scale = torch::full({}, 0.25, device),
                         .apply = torch::zeros({}, device).to(torch::kBool),
                         .updates = torch::zeros({}, device).to(torch::kLong)};
  for (const bool apply : {true, true, false, true, true, true}) {
    for (size_t i = 0; i < sizes.size(); ++i) {
      const torch::Tensor gradient = torch::randn(sizes[i]) * (apply ? 1 : NAN);
      actual[i].weight.mutable_grad() = 4 * gradient.to(device);
      weights[i].mutable_grad() = gradient.to(torch::kDouble);
    }
    step.apply.fill_(apply);
    step.updates.add_(step.apply);
    ApplyAdamW(actual, step);
    if (apply) oracle.step();
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    EXPECT_THAT(actual[i].weight, TensorNear(weights[i], 8 * kFloatEpsilon)) << i;

    EXPECT_THAT(actual[i].rounded, TensorEq(actual[i].weight.to(torch::kBFloat16))) << i;
  }
}

TEST(AdamWTest, TheGpuVersionAndItsReferenceMatchLibTorch) {
  const torch::Device device = TestGpu();
  ExpectToMatchLibTorch(device);
  FastPathsConfig paths;
  paths.set_emulate_gpu(true);
  ChooseKernels(KernelChoice::kReference, paths);
  ExpectToMatchLibTorch(device);
}

TEST(AdamWTest, TheCpuVersionAndTheReferenceMatchLibTorch) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] { ExpectToMatchLibTorch(torch::kCPU); });
  ChooseKernels(KernelChoice::kReference);
  ExpectToMatchLibTorch(torch::kCPU);
}

}  // namespace
}  // namespace trainmark
