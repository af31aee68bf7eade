// Differentiable multi-head scaled dot-product attention.
//
// B: samples. N: queries. M: keys. D: heads * head width, with the heads side by side.

#ifndef TRAINMARK_COMMON_KERNELS_ATTENTION_ATTENTION_H_
#define TRAINMARK_COMMON_KERNELS_ATTENTION_ATTENTION_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Returns the [B, N, D] result of attention.
//   queries: [B, N, D].
//   keys_values: [B, M, 2 * D], each token's key followed by its value.
//   extra: [1, 1, 2 * D], one more key and value that all samples attend to, or undefined.
//
// The fast version is for a CPU. The reference calls LibTorch, which uses FlashAttention on a GPU.
torch::Tensor MultiHeadAttention(const torch::Tensor& queries, const torch::Tensor& keys_values,
                                 int64_t heads, const torch::Tensor& extra = {});

// Self-attention. `qkv` is [B, N, 3 * D]: each token's query, key and value, in that order.
torch::Tensor SelfAttention(const torch::Tensor& qkv, int64_t heads);

// Causal self-attention with grouped queries. `queries` is [B, N, heads, W]. `keys` and `values`
// are [B, N, G, W], and each of their G heads serves heads / G consecutive query heads. Returns [B,
// N, heads * W].
torch::Tensor CausalAttention(const torch::Tensor& queries, const torch::Tensor& keys,
                              const torch::Tensor& values);
torch::Tensor CausalAttentionReference(const torch::Tensor& queries, torch::Tensor keys,
                                       torch::Tensor values);

torch::Tensor MultiHeadAttentionReference(const torch::Tensor& queries, torch::Tensor keys_values,
                                          int64_t heads, const torch::Tensor& extra);

// LibTorch's attention on queries [B, N, D], and on keys and values [B, M, D].
torch::Tensor LibTorchAttention(const torch::Tensor& queries, const torch::Tensor& keys,
                                const torch::Tensor& values, int64_t heads);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ATTENTION_ATTENTION_H_
