// Makes a new run's configuration follow --weights: their shape, their tokenizer, and their adapter
// or base.

#ifndef TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_ADAPT_H_
#define TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_ADAPT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/train/definition.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// The entry of an exported adapter's metadata that holds lora.base_sha256.
inline constexpr char kBaseDigestText[] = "trainmark_base_sha256";

// See WorkloadDefinition::preset_for_weights. It is the built-in preset of the run that made them,
// else "lora" for an adapter, else "finetune" for weights whose shape is known.
absl::StatusOr<std::string> PresetForWeights(const WorkloadDefinition& workload,
                                             const Path& weights);

// Returns `config` with the keys that follow from `weights`, which may be empty. With lora.rank,
// weights that are not an adapter become lora.base.
absl::StatusOr<LlamaConfig> FollowWeights(const WorkloadDefinition& workload, LlamaConfig config,
                                          const Path& weights, const DataCache& cache);

// Returns the key=value assignments for all keys that FollowWeights may change.
std::vector<std::string> AssignmentsOf(const LlamaConfig& config);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_ADAPT_H_
