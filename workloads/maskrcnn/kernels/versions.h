// A test helper that runs a check against each implementation of an operator.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_VERSIONS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_VERSIONS_H_

#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "gtest/gtest.h"
#include "torch/types.h"

namespace trainmark::maskrcnn {

// Calls `check(device)` with the GPU kernels, then with the references, and then with the CPU
// kernels for each instruction set.
template <typename Check>
void ForEachVersion(Check check) {
  const torch::Device gpu = TestGpu();
  {
    SCOPED_TRACE("the GPU's version");
    check(gpu);
  }
  ChooseKernels(KernelChoice::kReference);
  {
    SCOPED_TRACE("the reference");
    check(gpu);
  }
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([&] { check(torch::Device(torch::kCPU)); });
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_VERSIONS_H_
