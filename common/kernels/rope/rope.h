// Rotary position embedding (RoPE), applied to the result of one product for queries, keys and
// values. Channel i of a head is paired with channel i + W / 2, as in Hugging Face's models.
//
// B: sequences. T: their length. H: query heads. G: key and value heads. W: a head's width.

#ifndef TRAINMARK_COMMON_KERNELS_ROPE_ROPE_H_
#define TRAINMARK_COMMON_KERNELS_ROPE_ROPE_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

struct AttentionHeads {
  torch::Tensor queries;  // [B, T, H, W]
  torch::Tensor keys;     // [B, T, G, W]
  torch::Tensor values;   // [B, T, G, W]
};

// Splits `qkv`, which is [B, T, H + 2 * G, W], and rotates the queries and keys. `rotations` is
// [T, W] fp32: the cosines of each position's W / 2 angles, followed by their sines.
//
// The fast versions make one pass in each direction, and save nothing but `rotations`.
AttentionHeads SplitAndRotate(const torch::Tensor& qkv, int64_t query_heads,
                              const torch::Tensor& rotations);
AttentionHeads SplitAndRotateReference(const torch::Tensor& qkv, int64_t query_heads,
                                       const torch::Tensor& rotations);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ROPE_ROPE_H_
