// Measures what a device can do apart from any model, for comparison with its data sheet.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_DEVICE_RATES_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_DEVICE_RATES_H_

#include "common/formats/json.h"
#include "common/train/probe/drill.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Collective. Returns this rank's rates: `matrix_product` in FLOP/s, and in bytes per second
// `memory` and, on a GPU, `host_to_device` and `device_to_host`. Each is the best of several runs.
Json MeasureDeviceRates(const Runtime& runtime, const Drill& drill);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_DEVICE_RATES_H_
