#include "workloads/dlrm/kernels/interaction.h"

#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear/linear.h"
#include "common/kernels/linear/weight.h"
#include "torch/autograd.h"
#include "workloads/dlrm/kernels/cpu_cross.h"
#include "workloads/dlrm/kernels/gpu_cross.h"

namespace trainmark::dlrm {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kCross({.name = "cross", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

// Computes x + a * b. This avoids addcmul's backward pass, which first multiplies each factor by 1.
struct AddProduct : torch::autograd::Function<AddProduct> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& a, const torch::Tensor& b) {
    context->save_for_backward({a, b});
    return x.addcmul(a, b);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {gradients[0], gradients[0] * saved[1], gradients[0] * saved[0]};
  }
};

// One layer of the fused cross network, as its backward pass needs it.
struct SavedLayer {
  static constexpr int kTensors = 6;

  cpu::CrossFactors CpuFactors(const torch::Tensor& x0) const {
    return {x0.size(0),          x0.size(1),         x0.scalar_type() == torch::kBFloat16,
            x0.const_data_ptr(), u.const_data_ptr(), bias.const_data_ptr<float>()};
  }

  torch::Tensor down;  // The weights have the type of x.
  torch::Tensor up;
  torch::Tensor bias;
  torch::Tensor x;
  torch::Tensor low_rank = {};
  // On a GPU the product adds the bias to u at no cost. On a CPU the kernels add it as they read u.
  torch::Tensor u = {};
};

// Fills in the layer's `low_rank` and `u`, and returns its output.
torch::Tensor RunLayer(const torch::Tensor& x0, SavedLayer& layer) {
  layer.low_rank = LinearProduct(layer.x, layer.down);
  if (ActsAsGpu(x0.device())) {
    layer.u = torch::linear(layer.low_rank, layer.up, layer.bias.to(x0.dtype()));
    return layer.x.addcmul(x0, layer.u);
  }
  layer.u = LinearProduct(layer.low_rank, layer.up);
  torch::Tensor result = torch::empty_like(x0);
  cpu::CrossForward(layer.CpuFactors(x0), layer.x.const_data_ptr(), result.data_ptr());
  return result;
}

// The element-wise work in the backward pass of one layer. gpu::CrossTerms describes the fields.
// Both methods return the gradient of the bias.
struct BackwardTerms {
  torch::Tensor RunOnGpu(const torch::Tensor& x0, const SavedLayer& layer) const {
    const torch::Tensor sums = NewStripSums(x0);
    WithStorageType(x0.scalar_type(), [&]<typename T>() {
      using Values = gpu::Pack<T>;
      const gpu::CrossTerms<T> terms = {is_top,
                                        is_bottom,
                                        DataAs<Values>(g),
                                        DataAs<Values>(x0),
                                        DataAs<Values>(layer.u),
                                        DataAs<Values>(grad_u),
                                        DataAs<Values>(grad_x0),
                                        DataAs<Values>(copy_of_g)};
      Launch(x0.device(), TilingOf(x0).blocks(),
             gpu::CrossBackward<T>{TilingOf(x0), terms, DataAs<gpu::Sums>(sums)},
             {g, x0, layer.u, grad_u, grad_x0, is_top ? copy_of_g : grad_x0});
    });
    return FinishBiasGradient(x0, sums);
  }

  torch::Tensor RunOnCpu(const torch::Tensor& x0, const SavedLayer& layer) const {
    const torch::Tensor sums =
        torch::zeros({DivideRoundingUp(x0.size(0), cpu::kCrossStripSamples), x0.size(1)});
    cpu::CrossBackward(layer.CpuFactors(x0),
                       {is_top, is_bottom, g.const_data_ptr(), grad_u.data_ptr(),
                        grad_x0.data_ptr(), DataAs<char>(copy_of_g), sums.data_ptr<float>()});
    return sums.sum(0);
  }

  bool is_top;
  bool is_bottom;
  torch::Tensor g;
  torch::Tensor grad_u;
  torch::Tensor grad_x0;
  torch::Tensor copy_of_g;
};

// Returns the gradient of the weight `master`, by the fastest product that the device has.
torch::Tensor LayerWeightGradient(const torch::Tensor& master, const torch::Tensor& gradient,
                                  const torch::Tensor& input) {
  if (ActsAsGpu(input.device())) return WeightGradient(gradient, input, master);
  torch::Tensor result;
  AddWeightGradient(gradient, input, result);
  return result;
}

// `inputs` holds x0, in the type of the products, and then each layer's down, up and bias.
struct FusedCross : torch::autograd::Function<FusedCross> {
  static torch::Tensor forward(AutogradContext* context, at::TensorList inputs) {
    variable_list saved;
    torch::Tensor x = inputs[0];
    for (size_t i = 1; i < inputs.size(); i += 3) {
      SavedLayer layer = {inputs[i].to(x.dtype()), inputs[i + 1].to(x.dtype()), inputs[i + 2], x};
      x = RunLayer(inputs[0], layer);
      saved.insert(saved.end(),
                   {layer.down, layer.up, layer.bias, layer.x, layer.low_rank, layer.u});
    }
    context->save_for_backward(saved);
    context->saved_data["masters"] = inputs.slice(1).vec();
    return x;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    std::vector<SavedLayer> layers;
    for (auto own = saved.begin(); own != saved.end(); own += SavedLayer::kTensors) {
      layers.push_back({own[0], own[1], own[2], own[3], own[4], own[5]});
    }
    const torch::Tensor& x0 = layers[0].x;
    const Tensors masters = context->saved_data["masters"].toTensorVector();
    variable_list results(1 + masters.size());
    torch::Tensor& grad_x0 = results[0] = torch::empty_like(x0);
    torch::Tensor g = AlignForPacks(gradients[0]);
    for (int i = std::ssize(layers) - 1; i >= 0; --i) {
      const SavedLayer& layer = layers[i];
      const bool top = i == std::ssize(layers) - 1;
      // g is updated in place below, but the top layer's g belongs to autograd and must be copied.
      const torch::Tensor copy = top && i > 0 ? torch::empty_like(g) : torch::Tensor();
      const torch::Tensor grad_u = torch::empty_like(x0);
      const BackwardTerms terms = {top, i == 0, g, grad_u, grad_x0, copy};
      results[3 + 3 * i] =
          ActsAsGpu(x0.device()) ? terms.RunOnGpu(x0, layer) : terms.RunOnCpu(x0, layer);
      if (copy.defined()) g = copy;
      torch::Tensor grad_low_rank;
      AddInputGradient(grad_u, layer.up, grad_low_rank);
      results[1 + 3 * i] = LayerWeightGradient(masters[3 * i], grad_low_rank, layer.x);
      results[2 + 3 * i] = LayerWeightGradient(masters[3 * i + 1], grad_u, layer.low_rank);
      AddInputGradient(grad_low_rank, layer.down, i == 0 ? grad_x0 : g);
    }
    return results;
  }
};

// Computes the Gram matrix. Both factors are the same tensor, so the backward pass needs only one
// matrix product, where autograd would add up two.
struct Gram : torch::autograd::Function<Gram> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& vectors) {
    context->save_for_backward({vectors});
    return vectors.bmm(vectors.mT());
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {(gradients[0] + gradients[0].mT()).bmm(context->get_saved_variables()[0])};
  }
};

}  // namespace

torch::Tensor CrossNetwork(const torch::Tensor& x0, std::span<const CrossLayer> layers) {
  if (!layers.empty() && x0.size(0) > 0 && IsStorageType(x0.scalar_type()) &&
      KernelsTakeRows(x0.device(), AutocastType(x0.device()), x0.size(1))) {
    Tensors inputs = {x0};
    for (const auto& [down, up, bias] : layers) inputs.insert(inputs.end(), {down, up, bias});
    kCross.Qualify(inputs, [](const Tensors& in) -> Tensors {
      std::vector<CrossLayer> copies;
      for (size_t i = 1; i < in.size(); i += 3) copies.push_back({in[i], in[i + 1], in[i + 2]});
      return {CrossNetwork(in[0], copies)};
    });
    if (kCross.IsOn(x0.device())) {
      inputs[0] = AlignForPacks(x0.to(AutocastType(x0.device())));
      return FusedCross::apply(at::TensorList(inputs));
    }
  }
  torch::Tensor x = x0;
  for (const auto& [down, up, bias] : layers) {
    x = AddProduct::apply(x, x0, FastLinear(FastLinear(x, down), up, bias));
  }
  return x;
}

torch::Tensor DotProducts(const torch::Tensor& vectors) { return Gram::apply(vectors); }

}  // namespace trainmark::dlrm
