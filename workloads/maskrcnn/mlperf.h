// MLPerf's Mask R-CNN benchmark: its target, its limits on hyperparameters, and the names under
// which hyperparameters are logged.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_

#include "common/train/definition.h"

namespace trainmark::maskrcnn {

Benchmark CocoBenchmark();

MlperfRecipe Mlperf();

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_
