#include "common/device/device.h"

#include <chrono>

#include "c10/core/impl/VirtualGuardImpl.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/cuda.h"
#include "torch/cuda.h"

namespace trainmark {

absl::StatusOr<int> ChooseGpu(int visible, Shard local, GpuSharing sharing) {
  const bool assigned = sharing == GpuSharing::kMayBeAssigned && visible == 1;
  if (visible < local.world_size && sharing != GpuSharing::kAllowed && !assigned) {
    return BadInput(
        "%d ranks on this machine need as many GPUs, and there are %d; ranks can share one only "
        "with distributed.backend=gloo",
        local.world_size, visible);
  }
  return local.rank % visible;
}

absl::StatusOr<torch::Device> FindDevice(std::string_view choice, Shard shard, GpuSharing sharing) {
  if (choice == "cpu") return torch::kCPU;
  const int count = cuda::IsBuiltIn() ? torch::cuda::device_count() : 0;
  if (count == 0 && choice == "auto") return torch::kCPU;
  if (!cuda::IsBuiltIn()) {
    return BadInput("--device=cuda: this program was built for CPUs; build it with --config=cuda");
  }
  if (count == 0) {
    return BadInput("--device=cuda: no usable GPU was found; `trainmark doctor` says why");
  }
  TM_ASSIGN_OR_RETURN(const int index, ChooseGpu(count, shard, sharing));
  return torch::Device(torch::kCUDA, index);
}

void MakeCurrent(torch::Device device) {
  if (!device.is_cuda()) return;
  at::globalContext().lazyInitDevice(torch::kCUDA);
  c10::impl::VirtualGuardImpl(torch::kCUDA).setDevice(device);
}

std::string DeviceName(torch::Device device) {
  return device.is_cuda() ? cuda::CardName(device) : ProcessorName();
}

void Synchronize(torch::Device device) {
  if (device.is_cuda()) torch::cuda::synchronize(device.index());
}

double MeasureSeconds(torch::Device device, absl::FunctionRef<void()> work) {
  Synchronize(device);
  const auto start = std::chrono::steady_clock::now();
  work();
  Synchronize(device);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace trainmark
