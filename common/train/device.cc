#include "common/train/device.h"

#include "common/base/machine.h"
#include "common/base/status.h"
#include "torch/cuda.h"

#ifdef TRAINMARK_CUDA
#include "c10/cuda/CUDAFunctions.h"
#endif

namespace trainmark {

absl::StatusOr<torch::Device> SelectDevice(std::string_view choice, Shard shard) {
  if (choice == "cpu") return torch::kCPU;
#ifdef TRAINMARK_CUDA
  const int count = c10::cuda::device_count();
  if (count == 0 && choice == "auto") return torch::kCPU;
  if (count == 0) return BadInput("--device=cuda: no usable GPU was found; check the driver");
  if (count < shard.world_size) {
    return BadInput("--nproc=%d needs as many GPUs, and there are %d", shard.world_size, count);
  }
  c10::cuda::set_device(shard.rank);
  return torch::Device(torch::kCUDA, shard.rank);
#else
  static_cast<void>(shard);
  if (choice == "auto") return torch::kCPU;
  return BadInput("--device=cuda: this program was built for CPUs; build it with --config=cuda");
#endif
}

std::string DeviceName([[maybe_unused]] torch::Device device) {
#ifdef TRAINMARK_CUDA
  if (device.is_cuda()) {
    cudaDeviceProp properties = {};
    C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, device.index()));
    return properties.name;
  }
#endif
  return ProcessorName();
}

void Synchronize(torch::Device device) {
  if (device.is_cuda()) torch::cuda::synchronize(device.index());
}

}  // namespace trainmark
