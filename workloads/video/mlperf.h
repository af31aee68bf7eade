// What the video workload writes to MLPerf's log.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MLPERF_H_
#define TRAINMARK_WORKLOADS_VIDEO_MLPERF_H_

#include "common/train/definition.h"

namespace trainmark::video {

// MLPerf has no video benchmark, so the recipe holds only the hyperparameters for mllog.txt.
MlperfRecipe Mlperf();

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MLPERF_H_
