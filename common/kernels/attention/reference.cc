#include "common/kernels/attention/attention.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct FillSpareToken : torch::autograd::Function<FillSpareToken> {
  static variable_list forward(AutogradContext* /*context*/, const torch::Tensor& keys_values,
                               const torch::Tensor& extra) {
    const torch::Tensor values = keys_values.detach();
    values.slice(1, -1).copy_(extra);
    variable_list halves = values.chunk(2, 2);
    for (torch::Tensor& half : halves) half = half.detach();
    return halves;
  }

  static variable_list backward(AutogradContext* /*context*/, const variable_list& gradients) {
    const torch::Tensor grad_keys_values = torch::cat(gradients, 2);
    const torch::Tensor grad_extra =
        grad_keys_values.slice(1, -1).sum(0, /*keepdim=*/true, torch::kFloat);
    grad_keys_values.slice(1, -1).zero_();
    return {grad_keys_values, grad_extra};
  }
};

}  // namespace

variable_list SplitWithSpareToken(const torch::Tensor& keys_values, const torch::Tensor& extra) {
  return FillSpareToken::apply(keys_values, extra);
}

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
  const bool has_room = extra.defined() && SpareTokens(keys_values.device()) > 0;
  if (extra.defined() && !has_room)
    keys_values = torch::cat(
        {keys_values, extra.to(keys_values.dtype()).expand({keys_values.size(0), -1, -1})}, 1);
  const variable_list halves =
      has_room ? SplitWithSpareToken(keys_values, extra) : keys_values.chunk(2, 2);
  return LibTorchAttention(queries, halves[0], halves[1], heads);
}

}  // namespace trainmark
