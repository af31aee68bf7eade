// The `predict` command on text, which continues prompts.

#ifndef TRAINMARK_WORKLOADS_LLAMA_EVAL_GENERATE_H_
#define TRAINMARK_WORKLOADS_LLAMA_EVAL_GENERATE_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/train/context.h"
#include "workloads/llama/model/decoder.h"

namespace trainmark::llama {

// Each line of the `files` that is not blank is a prompt; see Codec::EncodePrompt and PromptOf for
// lines of JSON. Emits a record for each, with its `file` and `line`, the `prompt`, the new `text`
// and `tokens`, and whether the model `ended` the text itself. Sampling depends only on the seed,
// the prompt's number and the position. Prompts of input_ids need no tokenizer, and without one the
// two texts are null.
absl::Status ContinuePrompts(const WorkloadContext& context, std::span<const Path> files,
                             Decoder& model, absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_EVAL_GENERATE_H_
