// MLPerf Training's benchmarks llama31_8b and llama2_70b_lora, and the hyperparameters that their
// logs must have.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_
#define TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_

#include <string>
#include <vector>
#include "common/train/definition.h"

namespace trainmark::llama {

// A run with adapters belongs to llama2_70b_lora.
MlperfRecipe Mlperf();

// Returns the evaluation.skipped that the rules of llama2_70b_lora give a batch size.
constexpr int64_t SkippedEvaluations(int64_t batch_size) { return batch_size / 8 + 2; }

// Returns how a run with adapters departs from llama2_70b_lora in ways that no single key shows.
std::vector<std::string> DeviationsFromLoraRules(const Config& config);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MLPERF_H_
