#ifndef TRAINMARK_WORKLOADS_RESNET_WORKLOAD_H_
#define TRAINMARK_WORKLOADS_RESNET_WORKLOAD_H_

#include "common/train/workload.h"

namespace trainmark::resnet {

// Image classification with a ResNet.
WorkloadDefinition Definition();

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_WORKLOAD_H_
