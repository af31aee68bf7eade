// The angles of the rotary position embedding, with Llama 3.1's scaling of low frequencies.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_ROTATIONS_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_ROTATIONS_H_

#include <cstdint>

#include "torch/types.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Returns the [length, head_width] table that SplitAndRotate takes, on the host.
torch::Tensor Rotations(const RopeConfig& config, int64_t head_width, int64_t length);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_ROTATIONS_H_
