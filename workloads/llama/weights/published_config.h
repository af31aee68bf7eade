// Converts between our keys and Hugging Face's: transformers' config.json, and PEFT's
// adapter_config.json.

#ifndef TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_PUBLISHED_CONFIG_H_
#define TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_PUBLISHED_CONFIG_H_

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Both take a JSON object. An architecture or option that is not implemented is bad input that
// names it. The keys' bounds are not checked.
absl::StatusOr<ModelConfig> ParseModelConfig(const Json& config);
absl::StatusOr<LoraConfig> ParseAdapterConfig(const Json& config);

// The result has RoPE in the forms of both transformers 4 and 5, and no ids of special tokens.
Json FormatModelConfig(const LlamaConfig& config);

// An adapter on a joined layer is described as one on each of its parts.
Json FormatAdapterConfig(const LlamaConfig& config);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_PUBLISHED_CONFIG_H_
