// MLPerf Training's benchmark llama31_8b, and the hyperparameters that its logs must have.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_
#define TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_

#include "common/train/definition.h"

namespace trainmark::llama {

MlperfRecipe Mlperf();

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_
