#include "workloads/video/kernels/attention.h"

#include <optional>
#include <vector>

#include "common/base/parallel.h"
#include "common/kernels/choice.h"
#include "torch/autograd.h"
#include "workloads/video/kernels/cpu_attention.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

torch::Tensor AttendReference(const torch::Tensor& queries, torch::Tensor pairs, int64_t heads,
                              const torch::Tensor& extra) {
  if (extra.defined()) {
    pairs = torch::cat({pairs, extra.to(pairs.dtype()).expand({pairs.size(0), -1, -1})}, 1);
  }
  const auto by_head = [&](const torch::Tensor& x) {
    return x.unflatten(2, {heads, -1}).transpose(1, 2);
  };
  const std::vector<torch::Tensor> halves = pairs.chunk(2, 2);
  return torch::scaled_dot_product_attention(by_head(queries), by_head(halves[0]),
                                             by_head(halves[1]))
      .transpose(1, 2)
      .flatten(2);
}

// A slice of each token's values is read where it lies.
torch::Tensor EvenlySpaced(const torch::Tensor& x) {
  const bool even = x.stride(2) == 1 && x.stride(0) == x.size(1) * x.stride(1);
  return even ? x : x.clone(torch::MemoryFormat::Contiguous);
}

cpu::Tokens TokensOf(const torch::Tensor& x) {
  if (!x.defined()) return {};
  return {x.data_ptr(), x.stride(-2)};
}

// The places of the tensors that the passes share.
enum { kQueries, kPairs, kExtra, kOutput, kLogSums };

cpu::AttentionInputs InputsOf(const variable_list& tensors) {
  return {TokensOf(tensors[kQueries]), TokensOf(tensors[kPairs]), TokensOf(tensors[kExtra])};
}

cpu::Attention Describe(const variable_list& tensors) {
  const int64_t heads = tensors[kLogSums].size(1);
  return {.samples = tensors[kQueries].size(0),
          .queries = tensors[kQueries].size(1),
          .keys = tensors[kPairs].size(1),
          .heads = heads,
          .head_width = tensors[kQueries].size(2) / heads,
          .bfloat16 = tensors[kQueries].scalar_type() == torch::kBFloat16,
          .inputs = InputsOf(tensors),
          .output = TokensOf(tensors[kOutput]),
          .log_sums = tensors[kLogSums].data_ptr<float>()};
}

// `extra` is [B, 2 * D].
struct CpuAttention : torch::autograd::Function<CpuAttention> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& queries,
                               const torch::Tensor& pairs,
                               const std::optional<torch::Tensor>& extra, int64_t heads) {
    const variable_list tensors = {
        queries, pairs, extra.value_or(torch::Tensor()), queries.new_empty(queries.sizes()),
        queries.new_empty({queries.size(0), heads, queries.size(1)}, torch::kFloat)};
    cpu::Attend(Describe(tensors));
    context->save_for_backward(tensors);
    return tensors[kOutput];
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list results(4);
    for (const int input : {kQueries, kPairs, kExtra}) {
      if (saved[input].defined()) results[input] = saved[input].new_empty(saved[input].sizes());
    }
    cpu::AttendBackward(Describe(saved), TokensOf(EvenlySpaced(gradients[0])), InputsOf(results));
    return results;
  }
};

}  // namespace

torch::Tensor Attend(const torch::Tensor& queries, const torch::Tensor& pairs, int64_t heads,
                     const torch::Tensor& extra) {
  const torch::Dtype type = queries.scalar_type();
  const bool in_pairs = type == torch::kBFloat16 && queries.size(2) / heads % 2 == 0;
  // The kernel gives each head of a sample to one thread, where LibTorch's also divides the
  // queries.
  if ((type != torch::kFloat && !in_pairs) || queries.size(0) * heads < ThreadCount() ||
      !UseFast(Kernel::kAttention, queries.device())) {
    return AttendReference(queries, pairs, heads, extra);
  }
  std::optional<torch::Tensor> for_each;
  if (extra.defined()) for_each = extra.to(type).flatten().expand({queries.size(0), -1});
  return CpuAttention::apply(EvenlySpaced(queries), EvenlySpaced(pairs.to(type)), for_each, heads);
}

}  // namespace trainmark::video
