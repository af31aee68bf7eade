#ifndef TRAINMARK_WORKLOADS_VIDEO_WORKLOAD_H_
#define TRAINMARK_WORKLOADS_VIDEO_WORKLOAD_H_

#include "common/train/workload.h"

namespace trainmark::video {

// Video generation with a conditional diffusion transformer.
WorkloadDefinition Definition();

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_WORKLOAD_H_
