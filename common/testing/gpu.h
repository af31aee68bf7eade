// Chooses the device for a gpu_test. The GPU check sets TRAINMARK_TEST_GPUS to the number of GPUs.
// Without that variable, the same test runs the GPU code on the CPU.

#ifndef TRAINMARK_COMMON_TESTING_GPU_H_
#define TRAINMARK_COMMON_TESTING_GPU_H_

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/device/fast_path.pb.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace trainmark {

// Does not initialise CUDA, so the caller may still fork.
inline int TestGpuCount() {
  const char* text = std::getenv("TRAINMARK_TEST_GPUS");
  int count = 0;
  return text != nullptr && absl::SimpleAtoi(text, &count) ? count : 0;
}

// Returns a GPU, or the CPU emulating a GPU, and turns every fast path on.
inline torch::Device TestGpu(Shard shard = {}) {
  FastPathsConfig paths;
  paths.set_emulate_gpu(true);
  ChooseKernels(KernelChoice::kAll, paths);
  const torch::Device device =
      FindDevice(TestGpuCount() > 0 ? "cuda" : "cpu", shard, GpuSharing::kAllowed).value();
  MakeCurrent(device);
  return device;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_GPU_H_
