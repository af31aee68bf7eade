#include "workloads/dlrm/kernels/interaction.h"

#include <vector>

#include "common/device/fast_path.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear/linear.h"
#include "common/kernels/linear/weight.h"
#include "torch/autograd.h"
#include "workloads/dlrm/kernels/gpu_cross.h"

namespace trainmark::dlrm {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kCross({.name = "cross", .on_gpu = true});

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

// `inputs` holds x0, in the type of the products, and then each layer's down, up and bias.
struct FusedCross : torch::autograd::Function<FusedCross> {
  // What is saved for each layer.
  enum Saved { kDown, kUp, kX, kLowRank, kU, kSavedForLayer };

  static torch::Tensor forward(AutogradContext* context, at::TensorList inputs) {
    variable_list saved;
    torch::Tensor x = inputs[0];
    for (size_t i = 1; i < inputs.size(); i += 3) {
      const torch::Tensor down = inputs[i].to(x.dtype());
      const torch::Tensor up = inputs[i + 1].to(x.dtype());
      const torch::Tensor low_rank = torch::linear(x, down);
      const torch::Tensor u = torch::linear(low_rank, up, inputs[i + 2].to(x.dtype()));
      saved.insert(saved.end(), {down, up, x, low_rank, u});
      x = x.addcmul(inputs[0], u);
    }
    context->save_for_backward(saved);
    context->saved_data["masters"] = inputs.slice(1).vec();
    return x;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const int layers = saved.size() / kSavedForLayer;
    const torch::Tensor& x0 = saved[kX];
    const Tensors masters = context->saved_data["masters"].toTensorVector();
    variable_list results(1 + 3 * layers);
    const torch::Tensor& grad_x0 = results[0] = torch::empty_like(x0);
    torch::Tensor g = AlignForPacks(gradients[0]);
    for (int layer = layers - 1; layer >= 0; --layer) {
      const torch::Tensor* own = &saved[layer * kSavedForLayer];
      const bool top = layer == layers - 1;
      // g is updated in place below, but the top layer's g belongs to autograd and must be copied.
      const torch::Tensor copy = top && layer > 0 ? torch::empty_like(g) : torch::Tensor();
      const torch::Tensor grad_u = torch::empty_like(x0);
      const torch::Tensor sums = NewStripSums(x0);
      WithStorageType(x0.scalar_type(), [&]<typename T>() {
        using Values = gpu::Pack<T>;
        const gpu::CrossTerms<T> terms = {top,
                                          layer == 0,
                                          DataAs<Values>(g),
                                          DataAs<Values>(x0),
                                          DataAs<Values>(own[kU]),
                                          DataAs<Values>(grad_u),
                                          DataAs<Values>(grad_x0),
                                          DataAs<Values>(copy)};
        Launch(x0.device(), TilingOf(x0).blocks(),
               gpu::CrossBackward<T>{TilingOf(x0), terms, DataAs<gpu::Sums>(sums)},
               {g, x0, own[kU], grad_u, grad_x0, top ? copy : grad_x0});
      });
      if (copy.defined()) g = copy;
      const torch::Tensor grad_low_rank = grad_u.mm(own[kUp]);
      results[1 + 3 * layer] = WeightGradient(grad_low_rank, own[kX], masters[3 * layer]);
      results[2 + 3 * layer] = WeightGradient(grad_u, own[kLowRank], masters[3 * layer + 1]);
      results[3 + 3 * layer] = FinishBiasGradient(x0, sums);
      (layer == 0 ? grad_x0 : g).addmm_(grad_low_rank, own[kDown]);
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
  if (!layers.empty() && x0.size(0) > 0 && x0.size(1) % gpu::kPackSize == 0 &&
      IsStorageType(x0.scalar_type())) {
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
