#include "common/device/products.h"

#include <cstdint>

#include "torch/types.h"

namespace trainmark {
namespace {

using Arguments = std::span<const c10::IValue>;

// a: [..., M, K]. b: [..., K, N].
SkippedProduct SkipMatrixProduct(const torch::Tensor& a, const torch::Tensor& b) {
  std::vector<int64_t> shape = a.sizes().vec();
  shape.back() = b.size(-1);
  return {2.0 * a.numel() * b.size(-1), {a.new_zeros(shape)}};
}

double ConvolutionFlops(const torch::Tensor& output, const torch::Tensor& weight) {
  return 2.0 * output.numel() / weight.size(0) * weight.numel();
}

SkippedProduct SkipConvolution(Arguments arguments) {
  const torch::Tensor& input = arguments[0].toTensor();
  const torch::Tensor& weight = arguments[1].toTensor();
  const bool transposed = arguments[6].toBool();
  std::vector<int64_t> shape = {
      input.size(0), transposed ? weight.size(1) * arguments[8].toInt() : weight.size(0)};
  for (int axis = 2; axis < input.dim(); ++axis) {
    // A list with a single value applies to all axes.
    const auto setting = [&](int argument) {
      const auto values = arguments[argument].toListRef();
      return values[(axis - 2) % values.size()].toInt();
    };
    const int64_t stride = setting(3);
    const int64_t overhang = setting(5) * (weight.size(axis) - 1) + 1 - 2 * setting(4);
    shape.push_back(transposed ? (input.size(axis) - 1) * stride + overhang + setting(7)
                               : (input.size(axis) - overhang) / stride + 1);
  }
  const torch::MemoryFormat format =
      std::max(input.suggest_memory_format(), weight.suggest_memory_format());
  const torch::Tensor output = torch::empty(shape, input.options(), format).zero_();
  return {ConvolutionFlops(transposed ? input : output, weight), {output}};
}

SkippedProduct SkipConvolutionBackward(Arguments arguments) {
  const torch::Tensor& gradient = arguments[0].toTensor();
  const torch::Tensor& input = arguments[1].toTensor();
  const torch::Tensor& weight = arguments[2].toTensor();
  const c10::List<bool> wanted = arguments[10].toBoolList();
  const bool transposed = arguments[7].toBool();
  return {(wanted.get(0) + wanted.get(1)) * ConvolutionFlops(transposed ? input : gradient, weight),
          {wanted.get(0) ? torch::zeros_like(input) : torch::Tensor(),
           wanted.get(1) ? torch::zeros_like(weight) : torch::Tensor(),
           wanted.get(2) ? gradient.new_zeros(gradient.size(1)) : torch::Tensor()}};
}

// Attention's results have the shape [samples, heads, tokens, width], but are stored as
// [samples, tokens, heads, width].
torch::Tensor ZerosByToken(const torch::Tensor& like) {
  return like.new_zeros(like.transpose(1, 2).sizes()).transpose(1, 2);
}

}  // namespace

std::optional<SkippedProduct> SkipProduct(std::string_view name, Arguments arguments) {
  const auto tensor = [&](int i) { return arguments[i].toTensor(); };
  if (name == "mm" || name == "bmm") return SkipMatrixProduct(tensor(0), tensor(1));
  if (name == "addmm" || name == "baddbmm" || name == "_addmm_activation") {
    return SkipMatrixProduct(tensor(1), tensor(2));
  }
  if (name == "addmm_") return {{SkipMatrixProduct(tensor(1), tensor(2)).flops, {tensor(0)}}};
  if (name == "_scaled_mm") {
    const torch::Tensor result =
        tensor(0).new_zeros({tensor(0).size(0), tensor(1).size(1)}, arguments[6].toScalarType());
    return {{2.0 * result.numel() * tensor(0).size(1), {result}}};
  }
  if (name == "convolution") return SkipConvolution(arguments);
  if (name == "convolution_backward") return SkipConvolutionBackward(arguments);

  // Attention's forward pass is two matrix products. Backward recomputes the first and adds four
  // more. A causal mask skips half of each.
  const auto product = [&](int queries, int is_causal) {
    return (arguments[is_causal].toBool() ? 1.0 : 2.0) * tensor(queries).numel() *
           tensor(queries + 1).size(2);
  };
  if (name == "_scaled_dot_product_flash_attention_for_cpu") {
    const torch::Tensor log_sums =
        tensor(0).new_zeros(tensor(0).sizes().slice(0, 3), torch::kFloat);
    return {{2 * product(/*queries=*/0, /*is_causal=*/4), {ZerosByToken(tensor(0)), log_sums}}};
  }
  if (name == "_scaled_dot_product_flash_attention_for_cpu_backward") {
    return {{5 * product(/*queries=*/1, /*is_causal=*/7),
             {ZerosByToken(tensor(1)), ZerosByToken(tensor(2)), ZerosByToken(tensor(3))}}};
  }
  return std::nullopt;
}

}  // namespace trainmark
