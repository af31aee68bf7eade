// The two MLPerf benchmarks: `dlrm` for the dot interaction, and `dlrm_dcnv2` for the cross
// network.

#ifndef TRAINMARK_WORKLOADS_DLRM_MLPERF_H_
#define TRAINMARK_WORKLOADS_DLRM_MLPERF_H_

#include <vector>

#include "common/config/config.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/workload.h"
#include "workloads/dlrm/config.pb.h"

namespace trainmark::dlrm {

inline constexpr int64_t kTerabyteTrainingRows = 4'195'197'692;

Benchmark ChooseBenchmark(const Config& config);

// The recipe, under the names that the benchmark's rules check.
std::vector<MllogEvent> MllogHyperparameters(const DlrmConfig& config, const Schedule& schedule);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MLPERF_H_
