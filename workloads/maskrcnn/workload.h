// The Mask R-CNN workload: instance segmentation on data in COCO's format. Pass Definition() to
// RunProgram.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_WORKLOAD_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_WORKLOAD_H_

#include "common/train/workload.h"

namespace trainmark::maskrcnn {

WorkloadDefinition Definition();

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_WORKLOAD_H_
