#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::video {

// Scaled dot-product attention with the heads side by side in the last dimension.
//   queries: [B, N, D]. pairs: [B, M, 2 * D], keys and then values. Returns [B, N, D].
//   extra: [1, 1, 2 * D], one more pair that every sample sees; or undefined.
// The fast version is for a CPU. Its twin is LibTorch's, which is FlashAttention on a GPU.
torch::Tensor Attend(const torch::Tensor& queries, const torch::Tensor& pairs, int64_t heads,
                     const torch::Tensor& extra = {});

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_
