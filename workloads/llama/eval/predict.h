// The `predict` command on Megatron's pairs, which scores how well the model predicts each
// document.

#ifndef TRAINMARK_WORKLOADS_LLAMA_EVAL_PREDICT_H_
#define TRAINMARK_WORKLOADS_LLAMA_EVAL_PREDICT_H_

#include <span>
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/formats/json.h"
#include "common/train/context.h"
#include "workloads/llama/model/decoder.h"

namespace trainmark::llama {

// Emits a record for each document of the `pairs`, with its file, number, tokens, loss and
// perplexity. A document longer than input.sequence_length is read in pieces of that length. One
// with fewer than two tokens has a null loss.
absl::Status ScoreDocuments(const WorkloadContext& context, std::span<const Path> pairs,
                            Decoder& model, absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_EVAL_PREDICT_H_
