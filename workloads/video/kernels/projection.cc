#include "workloads/video/kernels/projection.h"

#include <cstdint>
#include <optional>

#include "common/device/fast_path.h"
#include "common/kernels/gelu/gelu.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "workloads/video/kernels/gpu_projection.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kBiasSums({.name = "bias_sums", .on_gpu = true});

// Overwrites the last token of `projected` with `extra`, if there is one, and splits the result.
variable_list ReplaceAndSplit(const torch::Tensor& projected,
                              const std::optional<torch::Tensor>& extra, int parts) {
  const torch::Tensor values = projected.detach();
  if (extra) values.slice(1, -1).copy_(*extra);
  variable_list chunks = values.chunk(parts, 2);
  for (torch::Tensor& chunk : chunks) chunk = chunk.detach();
  return chunks;
}

// Returns the gradient of `extra`, and removes it from the gradient `g` of the layer's output.
torch::Tensor TakeExtraGradient(const torch::Tensor& g) {
  torch::Tensor extra_gradient = g.slice(1, -1).sum(0, /*keepdim=*/true, torch::kFloat);
  g.slice(1, -1).zero_();
  return extra_gradient;
}

struct SplitWithExtra : torch::autograd::Function<SplitWithExtra> {
  static variable_list forward(AutogradContext* /*context*/, const torch::Tensor& projected,
                               const torch::Tensor& extra, int parts) {
    return ReplaceAndSplit(projected, extra, parts);
  }

  static variable_list backward(AutogradContext* /*context*/, const variable_list& parts) {
    const torch::Tensor g = torch::cat(parts, 2);
    return {g, TakeExtraGradient(g), {}};
  }
};

// In the next two functions, `projected` already includes the bias, which is an argument only to
// receive its gradient.
struct GeluWithBiasSum : torch::autograd::Function<GeluWithBiasSum> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& projected,
                               const torch::Tensor& /*bias*/) {
    context->save_for_backward({projected});
    return torch::gelu(projected, "tanh");
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const torch::Tensor x = AlignForPacks(context->get_saved_variables()[0]).flatten(0, 1);
    const torch::Tensor dy = AlignForPacks(gradients[0]);
    const torch::Tensor g = torch::empty_like(dy);
    const torch::Tensor sums = NewStripSums(x);
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      using Values = gpu::Pack<T>;
      const gpu::GeluSource<T> source = {DataAs<Values>(dy), DataAs<Values>(x)};
      Launch(x.device(), TilingOf(x).blocks(),
             gpu::SumGeluGradient<T>{
                 TilingOf(x), {source, DataAs<Values>(g)}, DataAs<gpu::Sums>(sums)},
             {dy, x, g});
    });
    return {g, FinishBiasGradient(x, sums)};
  }
};

struct SplitWithBiasSum : torch::autograd::Function<SplitWithBiasSum> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& projected,
                               const torch::Tensor& /*bias*/,
                               const std::optional<torch::Tensor>& extra, int parts) {
    context->saved_data["has_extra"] = extra.has_value();
    return ReplaceAndSplit(projected, extra, parts);
  }

  static variable_list backward(AutogradContext* context, variable_list parts) {
    const uint32_t count = parts.size();
    parts.resize(3);
    for (torch::Tensor& part : parts) part = AlignForPacks(part);
    const int64_t width = parts[0].size(2);
    const torch::Tensor g = parts[0].new_empty({parts[0].size(0), parts[0].size(1), count * width});
    const torch::Tensor rows = g.flatten(0, 1);
    const torch::Tensor sums = NewStripSums(rows);
    WithStorageType(g.scalar_type(), [&]<typename T>() {
      using Values = gpu::Pack<T>;
      const gpu::JoinedSource<T> source = {count, static_cast<uint32_t>(width / gpu::kPackSize),
                                           DataAs<Values>(parts[0]), DataAs<Values>(parts[1]),
                                           DataAs<Values>(parts[2])};
      Launch(g.device(), TilingOf(rows).blocks(),
             gpu::SumJoinedGradient<T>{
                 TilingOf(rows), {source, DataAs<Values>(g)}, DataAs<gpu::Sums>(sums)},
             {parts[0], parts[1], parts[2], g});
    });
    const torch::Tensor total = FinishBiasGradient(rows, sums);
    if (!context->saved_data["has_extra"].toBool()) return {g, total, {}, {}};
    const torch::Tensor extra_gradient = TakeExtraGradient(g);
    return {g, total - extra_gradient.flatten(), extra_gradient, {}};
  }
};

bool KernelsTake(const Linear& layer, const torch::Tensor& x, int parts) {
  const int64_t outputs = layer.bias.size(0);
  return ActsAsGpu(x.device()) && IsStorageType(x.scalar_type()) && x.numel() > 0 &&
         outputs / parts % gpu::kPackSize == 0 &&
         x.size(0) * x.size(1) * outputs / gpu::kPackSize <= UINT32_MAX;
}

torch::Tensor ProjectWithoutBiasGradient(Linear layer, const torch::Tensor& x) {
  layer.bias = layer.bias.detach();
  return layer(x);
}

}  // namespace

torch::Tensor ProjectAndGelu(const Linear& layer, const torch::Tensor& x) {
  if (KernelsTake(layer, x, 1)) {
    kBiasSums.Qualify({x, layer.matrix().Differentiable(), layer.bias},
                      [&](const Tensors& in) -> Tensors {
                        return {ProjectAndGelu({in[1], in[2], layer.kernel}, in[0])};
                      });
    if (kBiasSums.IsOn(x.device()))
      return GeluWithBiasSum::apply(ProjectWithoutBiasGradient(layer, x), layer.bias);
  }
  return Gelu(layer(x));
}

int64_t SpareTokens(torch::Device device) { return ActsAsGpu(device) ? 1 : 0; }

std::vector<torch::Tensor> ProjectAndSplit(const Linear& layer, const torch::Tensor& x, int parts,
                                           const torch::Tensor& extra) {
  if (KernelsTake(layer, x, parts)) {
    kBiasSums.Qualify({x, layer.matrix().Differentiable(), layer.bias, extra},
                      [&](const Tensors& in) {
                        return ProjectAndSplit({in[1], in[2], layer.kernel}, in[0], parts, in[3]);
                      });
    if (kBiasSums.IsOn(x.device())) {
      return SplitWithBiasSum::apply(ProjectWithoutBiasGradient(layer, x), layer.bias,
                                     extra.defined() ? std::optional(extra) : std::nullopt, parts);
    }
  }
  return extra.defined() ? SplitWithExtra::apply(layer(x), extra, parts) : layer(x).chunk(parts, 2);
}

}  // namespace trainmark::video
