// Reads a whole model's weights as they are published, to train them or as the base of adapters.

#ifndef TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_BASE_H_
#define TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_BASE_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/data/data_cache.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Splits the joined layers that MLPerf's Llama 2 has, and removes what a file may hold besides the
// weights: old tables of RoPE, and a second copy of a tied head.
void AdjustPublishedTensors(const ModelConfig& config, StoredState& stored);

// How files differ from Decoder::AddWeights, and PEFT's files from Decoder::AddAdapters.
LoadRules RulesForWeights(const ModelConfig& config);
LoadRules RulesForAdapters();

inline constexpr char kPeftPrefix[] = "base_model.model.";

// Returns the weights that `base` stands for: for a run folder the checkpoint that is now its
// latest, and otherwise `base`.
Path WeightsOfBase(const Path& base);

// Returns a digest of the files of WeightsOfBase. The cache keeps it until a file changes.
absl::StatusOr<std::string> DigestBase(const Path& base, const DataCache& cache);

// Returns the error for a lora.base that is not set or does not exist.
absl::Status BaseIsMissing(const LoraConfig& lora);

// Returns bad input unless lora.base is there and has the digest lora.base_sha256.
absl::Status CheckBase(const LoraConfig& lora, const DataCache& cache);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_BASE_H_
