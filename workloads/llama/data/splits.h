// Opens --data as the training and validation splits.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/train/context.h"
#include "common/train/workload.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Data with no pair for validation gives it the last twentieth of its documents, like Megatron's
// --split 95,5. With fewer than twenty documents, it gives the last twentieth of its tokens.
//
// Data of up to 1 GiB is read once here, to check its tokens and identify them. Larger data is
// identified by its index, and its tokens are checked by `prepare` and whenever they are loaded.
absl::StatusOr<Data> OpenSplits(const WorkloadContext& context, Splits splits, int64_t vocabulary);

// Reads all tokens that the splits may use, and returns a vocabulary that holds the largest. It is
// a multiple of 64, at which matrix products are fastest.
absl::StatusOr<int64_t> VocabularyFor(const Path& data, const InputConfig& input);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_SPLITS_H_
