#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_

#include <string_view>

#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Ellipses, boxes and triangles on noise, each kind with a tint of its own. One label in twenty is
// random. The images are as large as the input allows, and every fourth is upright. They depend on
// `name`, and not on the run's seed.
Split GenerateSplit(std::string_view name, int samples, const MaskRcnnConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_GENERATED_H_
