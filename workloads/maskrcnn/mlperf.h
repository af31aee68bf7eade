// Mask R-CNN in MLPerf's terms.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_

#include <cstdint>
#include <vector>

#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/workload.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

Benchmark CocoBenchmark();

// `images` are those that one device takes at a time.
std::vector<MllogEvent> MllogHyperparameters(const MaskRcnnConfig& config, const Schedule& schedule,
                                             int64_t images);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MLPERF_H_
