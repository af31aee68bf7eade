// Synthetic data, for runs without --data and for timing.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_

#include <string_view>

#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Generates ellipses, boxes and triangles on a background of noise. Each kind has its own tint, and
// one label in twenty is random. The images have the largest size that `config.input` allows, and
// every fourth is portrait. The data depend on `name`, not on the run's seed.
Split GenerateSplit(std::string_view name, int samples, const MaskRcnnConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_
