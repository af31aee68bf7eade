// DLRM's MLPerf benchmarks: their sizes, targets, rules and logged hyperparameters.

#ifndef TRAINMARK_WORKLOADS_DLRM_MLPERF_H_
#define TRAINMARK_WORKLOADS_DLRM_MLPERF_H_

#include <cstdint>

#include "common/train/definition.h"

namespace trainmark::dlrm {

inline constexpr int64_t kTerabyteTrainingRows = 4'195'197'692;

// There are two benchmarks: `dlrm` for the dot interaction and `dlrm_dcnv2` for the cross network.
MlperfRecipe Mlperf();

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MLPERF_H_
