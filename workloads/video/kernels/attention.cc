#include "workloads/video/kernels/attention.h"

#include <optional>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/cpu/processors.h"
#include "torch/autograd.h"
#include "workloads/video/kernels/cpu_attention.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kAttention({.name = "attention",
                           .on_cpu = cpu::ProductsAreFaster() ? FastPath::OnCpu::kByDefault
                                                              : FastPath::OnCpu::kOnRequest});

torch::Tensor AttendByLibTorch(const torch::Tensor& queries, const torch::Tensor& keys,
                               const torch::Tensor& values, int64_t heads) {
  const auto by_head = [&](const torch::Tensor& x) {
    return x.unflatten(2, {heads, -1}).transpose(1, 2);
  };
  return torch::scaled_dot_product_attention(by_head(queries), by_head(keys), by_head(values))
      .transpose(1, 2)
      .flatten(2);
}

// Writes `extra` over the last token of `pairs`, which no other function has saved, and returns the
// keys and the values.
struct FillSpareToken : torch::autograd::Function<FillSpareToken> {
  static variable_list forward(AutogradContext* /*context*/, const torch::Tensor& pairs,
                               const torch::Tensor& extra) {
    const torch::Tensor values = pairs.detach();
    values.slice(1, -1).copy_(extra);
    variable_list halves = values.chunk(2, 2);
    for (torch::Tensor& half : halves) half = half.detach();
    return halves;
  }

  static variable_list backward(AutogradContext* /*context*/, const variable_list& gradients) {
    const torch::Tensor of_pairs = torch::cat(gradients, 2);
    const torch::Tensor of_extra = of_pairs.slice(1, -1).sum(0, /*keepdim=*/true, torch::kFloat);
    of_pairs.slice(1, -1).zero_();
    return {of_pairs, of_extra};
  }
};

torch::Tensor AttendReference(const torch::Tensor& queries, torch::Tensor pairs, int64_t heads,
                              const torch::Tensor& extra) {
  const bool has_room = extra.defined() && SpareTokens(pairs.device()) > 0;
  if (extra.defined() && !has_room)
    pairs = torch::cat({pairs, extra.to(pairs.dtype()).expand({pairs.size(0), -1, -1})}, 1);
  const variable_list halves = has_room ? FillSpareToken::apply(pairs, extra) : pairs.chunk(2, 2);
  return AttendByLibTorch(queries, halves[0], halves[1], heads);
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
      !kAttention.IsOn(queries.device())) {
    return AttendReference(queries, pairs, heads, extra);
  }
  std::optional<torch::Tensor> for_each;
  if (extra.defined()) for_each = extra.to(type).flatten().expand({queries.size(0), -1});
  return CpuAttention::apply(EvenlySpaced(queries), EvenlySpaced(pairs.to(type)), for_each, heads);
}

torch::Tensor AttendToSelf(const torch::Tensor& triples, int64_t heads) {
  const int64_t width = triples.size(2) / 3;
  // Each split is a copy in backward, so there is only one.
  if (ActsAsGpu(triples.device())) {
    const variable_list parts = triples.chunk(3, 2);
    return AttendByLibTorch(parts[0], parts[1], parts[2], heads);
  }
  const variable_list parts = triples.split_with_sizes({width, 2 * width}, 2);
  return Attend(parts[0], parts[1], heads);
}

int64_t SpareTokens(torch::Device device) { return ActsAsGpu(device) ? 1 : 0; }

}  // namespace trainmark::video
