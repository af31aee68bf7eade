#ifndef TRAINMARK_COMMON_TRAIN_DEVICE_H_
#define TRAINMARK_COMMON_TRAIN_DEVICE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace trainmark {

// `choice` is auto, cpu or cuda. Each rank gets a GPU of its own, which becomes its current one.
absl::StatusOr<torch::Device> SelectDevice(std::string_view choice, Shard shard);

// The name of the processor or the card.
std::string DeviceName(torch::Device device);

// Waits for the work that has been queued.
void Synchronize(torch::Device device);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_DEVICE_H_
