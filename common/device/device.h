#ifndef TRAINMARK_COMMON_DEVICE_DEVICE_H_
#define TRAINMARK_COMMON_DEVICE_DEVICE_H_

#include <string>
#include <string_view>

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

// `choice` is auto, cpu or cuda. A rank's GPU becomes the current one of the calling thread.
absl::StatusOr<torch::Device> SelectDevice(std::string_view choice, Shard shard,
                                           GpuSharing sharing = GpuSharing::kOneEach);

// The name of the processor or the card.
std::string DeviceName(torch::Device device);

// Waits for the work that has been queued.
void Synchronize(torch::Device device);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_DEVICE_H_
