#include "common/kernels/attention/attention.h"

namespace trainmark {

torch::Tensor LibTorchAttention(const torch::Tensor& queries, const torch::Tensor& keys,
                                const torch::Tensor& values, int64_t heads) {
  const auto by_head = [&](const torch::Tensor& x) {
    return x.unflatten(2, {heads, -1}).transpose(1, 2);
  };
  return torch::scaled_dot_product_attention(by_head(queries), by_head(keys), by_head(values))
      .transpose(1, 2)
      .flatten(2);
}

torch::Tensor CausalAttentionReference(const torch::Tensor& queries, torch::Tensor keys,
                                       torch::Tensor values) {
  const int64_t group_size = queries.size(2) / keys.size(2);
  // A GPU's only fused attention for fp32 does not take grouped queries, and the unfused one holds
  // every score.
  if (queries.is_cuda() && queries.scalar_type() == torch::kFloat) {
    keys = keys.repeat_interleave(group_size, 2);
    values = values.repeat_interleave(group_size, 2);
  }
  return torch::scaled_dot_product_attention(queries.transpose(1, 2), keys.transpose(1, 2),
                                             values.transpose(1, 2), /*attn_mask=*/{},
                                             /*dropout_p=*/0, /*is_causal=*/true, /*scale=*/{},
                                             /*enable_gqa=*/keys.size(2) != queries.size(2))
      .transpose(1, 2)
      .flatten(2);
}

torch::Tensor MultiHeadAttentionReference(const torch::Tensor& queries, torch::Tensor keys_values,
                                          int64_t heads, const torch::Tensor& extra) {
  if (extra.defined()) {
    keys_values = torch::cat(
        {keys_values, extra.to(keys_values.dtype()).expand({keys_values.size(0), -1, -1})}, 1);
  }
  const std::vector<torch::Tensor> halves = keys_values.chunk(2, 2);
  return LibTorchAttention(queries, halves[0], halves[1], heads);
}

}  // namespace trainmark
