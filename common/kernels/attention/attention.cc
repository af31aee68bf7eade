#include "common/kernels/attention/attention.h"

#include <optional>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/attention/cpu.h"
#include "common/kernels/cpu/processors.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kAttention({.name = "attention",
                           .on_cpu = cpu::AttentionIsFaster() ? FastPath::OnCpu::kByDefault
                                                              : FastPath::OnCpu::kOnRequest});

// Returns `x` with a constant stride from token to token. A slice of the last dimension already has
// one, and is not copied.
torch::Tensor EvenlySpaced(const torch::Tensor& x) {
  const bool even = x.stride(2) == 1 && x.stride(0) == x.size(1) * x.stride(1);
  return even ? x : x.clone(torch::MemoryFormat::Contiguous);
}

cpu::Tokens TokensOf(const torch::Tensor& x) {
  if (!x.defined()) return {};
  return {x.data_ptr(), x.stride(-2)};
}

// The indices of the tensors that forward saves for backward.
enum { kQueries, kKeysValues, kExtra, kOutput, kLogSumExp };

cpu::AttentionInputs InputsOf(const variable_list& tensors) {
  const variable_list halves = tensors[kKeysValues].detach().chunk(2, 2);
  return {TokensOf(tensors[kQueries]), TokensOf(halves[0]), TokensOf(halves[1]),
          TokensOf(tensors[kExtra])};
}

cpu::Attention Describe(const variable_list& tensors) {
  const int64_t heads = tensors[kLogSumExp].size(1);
  return {.samples = tensors[kQueries].size(0),
          .queries = tensors[kQueries].size(1),
          .keys = tensors[kKeysValues].size(1),
          .heads = heads,
          .head_width = tensors[kQueries].size(2) / heads,
          .bfloat16 = tensors[kQueries].scalar_type() == torch::kBFloat16,
          .inputs = InputsOf(tensors),
          .output = TokensOf(tensors[kOutput]),
          .log_sum_exp = tensors[kLogSumExp].data_ptr<float>()};
}

// `extra` is [B, 2 * D].
struct CpuAttention : torch::autograd::Function<CpuAttention> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& queries,
                               const torch::Tensor& keys_values,
                               const std::optional<torch::Tensor>& extra, int64_t heads) {
    const variable_list tensors = {
        queries, keys_values, extra.value_or(torch::Tensor()), queries.new_empty(queries.sizes()),
        queries.new_empty({queries.size(0), heads, queries.size(1)}, torch::kFloat)};
    cpu::MultiHeadAttention(Describe(tensors));
    context->save_for_backward(tensors);
    return tensors[kOutput];
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list results(4);
    for (const int input : {kQueries, kKeysValues, kExtra}) {
      if (saved[input].defined()) results[input] = saved[input].new_empty(saved[input].sizes());
    }
    cpu::MultiHeadAttentionBackward(Describe(saved), TokensOf(EvenlySpaced(gradients[0])),
                                    InputsOf(results));
    return results;
  }
};

// The first three tensors are the contiguous arguments of CausalAttention.
cpu::Attention DescribeCausal(const variable_list& tensors) {
  const torch::Tensor& queries = tensors[0];
  const auto tokens = [&](int i) {
    return cpu::Tokens{tensors[i].data_ptr(), tensors[i].size(2) * queries.size(3)};
  };
  return {.samples = queries.size(0),
          .queries = queries.size(1),
          .keys = queries.size(1),
          .heads = queries.size(2),
          .head_width = queries.size(3),
          .group_size = queries.size(2) / tensors[1].size(2),
          .causal = true,
          .bfloat16 = queries.scalar_type() == torch::kBFloat16,
          .inputs = {tokens(0), tokens(1), tokens(2), {}},
          .output = tokens(kOutput),
          .log_sum_exp = tensors[kLogSumExp].data_ptr<float>()};
}

struct CpuCausalAttention : torch::autograd::Function<CpuCausalAttention> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& queries,
                               const torch::Tensor& keys, const torch::Tensor& values) {
    const variable_list tensors = {
        queries, keys, values, torch::empty_like(queries),
        queries.new_empty({queries.size(0), queries.size(2), queries.size(1)}, torch::kFloat)};
    cpu::MultiHeadAttention(DescribeCausal(tensors));
    context->save_for_backward(tensors);
    return tensors[kOutput];
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const cpu::Attention attention = DescribeCausal(saved);
    const auto tokens = [&](const torch::Tensor& x) {
      return cpu::Tokens{x.data_ptr(), attention.output.stride};
    };
    variable_list results(3);
    for (torch::Tensor& result : results) result = saved[0].new_empty(saved[0].sizes());
    cpu::MultiHeadAttentionBackward(
        attention, tokens(gradients[0].contiguous()),
        {tokens(results[0]), tokens(results[1]), tokens(results[2]), {}});
    for (const int shared : {1, 2}) {
      results[shared] = results[shared].unflatten(2, {-1, attention.group_size}).sum(3);
    }
    return results;
  }
};

// Our kernel runs one task for each head of each sample. With fewer tasks than threads, LibTorch's
// kernel is faster, since it also splits the queries among threads.
bool UsesOwnKernel(const torch::Tensor& queries, int64_t heads, int64_t head_width) {
  const torch::Dtype type = queries.scalar_type();
  return (type == torch::kFloat || (type == torch::kBFloat16 && head_width % 2 == 0)) &&
         queries.size(0) * heads >= ThreadCount() && kAttention.IsOn(queries.device());
}

}  // namespace

torch::Tensor MultiHeadAttention(const torch::Tensor& queries, const torch::Tensor& keys_values,
                                 int64_t heads, const torch::Tensor& extra) {
  const torch::Dtype type = queries.scalar_type();
  if (!UsesOwnKernel(queries, heads, queries.size(2) / heads)) {
    return MultiHeadAttentionReference(queries, keys_values, heads, extra);
  }
  std::optional<torch::Tensor> extra_per_sample;
  if (extra.defined()) extra_per_sample = extra.to(type).flatten().expand({queries.size(0), -1});
  return CpuAttention::apply(EvenlySpaced(queries), EvenlySpaced(keys_values.to(type)),
                             extra_per_sample, heads);
}

torch::Tensor SelfAttention(const torch::Tensor& qkv, int64_t heads) {
  const int64_t width = qkv.size(2) / 3;

  const variable_list parts = qkv.split_with_sizes({width, 2 * width}, 2);
  return MultiHeadAttention(parts[0], parts[1], heads);
}

torch::Tensor CausalAttention(const torch::Tensor& queries, const torch::Tensor& keys,
                              const torch::Tensor& values) {
  if (!UsesOwnKernel(queries, queries.size(2), queries.size(3))) {
    return CausalAttentionReference(queries, keys, values);
  }
  TORCH_CHECK(keys.dtype() == queries.dtype() && values.dtype() == queries.dtype());
  return CpuCausalAttention::apply(queries.contiguous(), keys.contiguous(), values.contiguous())
      .flatten(2);
}

}  // namespace trainmark
