#ifndef TRAINMARK_COMMON_DEVICE_DEVICE_H_
#define TRAINMARK_COMMON_DEVICE_DEVICE_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace trainmark {

enum class GpuSharing {
  kOneEach,
  kAllowed,
  kMayBeAssigned,  // One each, but a launcher may show each rank only its own.
};

// Which of `visible` GPUs a rank takes. `local` is its place among the ranks of its machine.
absl::StatusOr<int> ChooseGpu(int visible, Shard local, GpuSharing sharing);

// `choice` is auto, cpu or cuda. This sets up no context on a GPU, so another process can still
// have the card to itself.
absl::StatusOr<torch::Device> FindDevice(std::string_view choice, Shard shard,
                                         GpuSharing sharing = GpuSharing::kOneEach);

// Makes a GPU the current one of the calling thread.
void MakeCurrent(torch::Device device);

// The name of the processor or the card.
std::string DeviceName(torch::Device device);

// Waits for the work that has been queued.
void Synchronize(torch::Device device);

// How long `work` takes, with the device idle before it and after.
double SecondsFor(torch::Device device, absl::FunctionRef<void()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_DEVICE_H_
