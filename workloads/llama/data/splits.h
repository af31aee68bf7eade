// Opens --data as the training and validation splits.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/train/context.h"
#include "common/train/workload.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Texts and Megatron's documents are packed into sequences, and examples are a sample each. See
// OpenSources for how the splits are chosen and checked.
absl::StatusOr<Data> OpenSplits(const WorkloadContext& context, Splits splits, int64_t vocabulary);

// Returns a vocabulary that holds the tokenizer's, or else the largest token of the Megatron pairs
// that the splits may use. It is a multiple of 64, at which matrix products are fastest. Returns
// nullopt if there is neither.
absl::StatusOr<std::optional<int64_t>> VocabularyFor(const Path& data, const InputConfig& input);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_
