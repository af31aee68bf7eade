// Describes a Llama decoder for a memory plan.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_MEMORY_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_MEMORY_H_

#include "common/parallel/memory_plan.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// `fused` says whether the fast paths are on. Their references keep more for backward.
ModelSize SizeOf(const LlamaConfig& config, const PassShape& pass, bool fused);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_MEMORY_H_
