// Counts the flops, memory traffic, launches and host waits that some work would cost a GPU,
// without needing one.
//
//   WithStandInDevice([](torch::Device device) {
//     const torch::Tensor x = torch::ones({100, 10}, device);
//     const Cost cost = MeasureCost([&] { x.exp(); }).Total();  // 8,000 bytes in one launch.
//   });

#ifndef TRAINMARK_COMMON_DEVICE_COST_METER_H_
#define TRAINMARK_COMMON_DEVICE_COST_METER_H_

#include "absl/functional/function_ref.h"
#include "common/device/cost.h"

namespace trainmark {

// Runs `work` and counts its operations on the stand-in device (stand_in.h). Operations on host
// tensors cost nothing. Matrix products, convolutions and attention are counted but not computed,
// and return zeros. That makes the measurement quick on any processor, and the results of `work`
// meaningless.
CostTable MeasureCost(absl::FunctionRef<void()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_COST_METER_H_
