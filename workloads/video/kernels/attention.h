#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::video {

// Scaled dot-product attention with the heads side by side in the last dimension.
//   queries: [B, N, D]. pairs: [B, M, 2 * D], keys and then values. Returns [B, N, D].
//   extra: [1, 1, 2 * D], one more pair that every sample sees; or undefined. With it, `pairs` ends
//   with SpareTokens() tokens whose values do not count, and which may be overwritten.
// The fast version is for a CPU. Its reference is LibTorch's, which is FlashAttention on a GPU.
torch::Tensor Attend(const torch::Tensor& queries, const torch::Tensor& pairs, int64_t heads,
                     const torch::Tensor& extra = {});

// The same for [B, N, 3 * D]: queries, keys and then values.
torch::Tensor AttendToSelf(const torch::Tensor& triples, int64_t heads);

// On a GPU there is one, which takes the extra pair. Appending that would copy all the others, and
// their gradients too.
int64_t SpareTokens(torch::Device device);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ATTENTION_H_
