// Chooses the device that a rank runs on, and names, synchronizes and times it.

#ifndef TRAINMARK_COMMON_DEVICE_DEVICE_H_
#define TRAINMARK_COMMON_DEVICE_DEVICE_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace trainmark {

// Whether the ranks on one machine may share a GPU.
enum class GpuSharing {
  kOneEach,
  kAllowed,
  // Each rank needs its own GPU, but a launcher may have hidden all other GPUs from it.
  kMayBeAssigned,
};

// Returns the index of the GPU that a rank uses, out of `visible` GPUs. `local` is the rank's
// position among the ranks on its machine.
absl::StatusOr<int> ChooseGpu(int visible, Shard local, GpuSharing sharing);

// Returns the device for the rank with the local position `shard`. `choice` is "auto", "cpu" or
// "cuda". No CUDA context is created, so another process can still have exclusive use of the card.
absl::StatusOr<torch::Device> FindDevice(std::string_view choice, Shard shard,
                                         GpuSharing sharing = GpuSharing::kOneEach);

// Makes `device` the calling thread's current GPU. Does nothing for a CPU.
void MakeCurrent(torch::Device device);

// The name of the processor or the card.
std::string DeviceName(torch::Device device);

// Waits until all work queued on `device` is done.
void Synchronize(torch::Device device);

// Returns how long `work` takes. The device is synchronized before and after.
double MeasureSeconds(torch::Device device, absl::FunctionRef<void()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_DEVICE_H_
