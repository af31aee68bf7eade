#ifndef TRAINMARK_COMMON_DEVICE_COST_METER_H_
#define TRAINMARK_COMMON_DEVICE_COST_METER_H_

#include "absl/functional/function_ref.h"
#include "common/device/cost.h"

namespace trainmark {

// Runs `work` and counts what it gives the stand-in device (stand_in.h); work on the host is free.
// Products, convolutions and attention are counted but not computed, and yield zeros. So it is
// quick on any processor, and the results of `work` mean nothing.
CostTable MeasureCost(absl::FunctionRef<void()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_COST_METER_H_
