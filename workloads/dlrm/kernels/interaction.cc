#include "workloads/dlrm/kernels/interaction.h"

#include <vector>

#include "common/device/fast_path.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear.h"
#include "torch/autograd.h"
#include "workloads/dlrm/kernels/gpu_cross.h"

namespace trainmark::dlrm {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kCross({.name = "cross", .on_gpu = true});

// x + a * b. The backward pass of addcmul would first multiply each factor by 1.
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

// `inputs` holds `first`, and then each layer's down, up and bias. All but the biases have one
// type.
struct FusedCross : torch::autograd::Function<FusedCross> {
  // What is saved for each layer.
  enum Saved { kDown, kUp, kX, kNarrow, kU, kSavedForLayer };

  static torch::Tensor forward(AutogradContext* context, at::TensorList inputs) {
    variable_list saved;
    torch::Tensor x = inputs[0];
    for (size_t i = 1; i < inputs.size(); i += 3) {
      const torch::Tensor narrow = torch::linear(x, inputs[i]);
      const torch::Tensor u = torch::linear(narrow, inputs[i + 1], inputs[i + 2].to(x.dtype()));
      saved.insert(saved.end(), {inputs[i], inputs[i + 1], x, narrow, u});
      x = x.addcmul(inputs[0], u);
    }
    context->save_for_backward(saved);
    return x;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const int layers = saved.size() / kSavedForLayer;
    const torch::Tensor& first = saved[kX];
    variable_list results(1 + 3 * layers);
    const torch::Tensor& of_first = results[0] = torch::empty_like(first);
    torch::Tensor g = Packed(gradients[0]);
    for (int layer = layers - 1; layer >= 0; --layer) {
      const torch::Tensor* own = &saved[layer * kSavedForLayer];
      const bool top = layer == layers - 1;
      // A product is added to g in place, and the top layer's g is not ours to change.
      const torch::Tensor copy = top && layer > 0 ? torch::empty_like(g) : torch::Tensor();
      const torch::Tensor of_u = torch::empty_like(first);
      const torch::Tensor sums = SumsOfStrips(first);
      WithStorageType(first.scalar_type(), [&]<typename T>() {
        using Values = gpu::Pack<T>;
        const gpu::CrossTerms<T> terms = {top,
                                          layer == 0,
                                          DataAs<Values>(g),
                                          DataAs<Values>(first),
                                          DataAs<Values>(own[kU]),
                                          DataAs<Values>(of_u),
                                          DataAs<Values>(of_first),
                                          DataAs<Values>(copy)};
        Launch(first.device(), TilingOf(first).blocks(),
               gpu::CrossBackward<T>{TilingOf(first), terms, DataAs<gpu::Sums>(sums)},
               {g, first, own[kU], of_u, of_first, top ? copy : of_first});
      });
      if (copy.defined()) g = copy;
      const torch::Tensor of_narrow = of_u.mm(own[kUp]);
      results[1 + 3 * layer] = of_narrow.t().mm(own[kX]);
      results[2 + 3 * layer] = of_u.t().mm(own[kNarrow]);
      results[3 + 3 * layer] = FinishBiasGradient(first, sums);
      (layer == 0 ? of_first : g).addmm_(of_narrow, own[kDown]);
    }
    return results;
  }
};

// Both factors are the same, so backward takes one product, where autograd's would add two.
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

torch::Tensor CrossNetwork(const torch::Tensor& first, std::span<const CrossLayer> layers) {
  if (!layers.empty() && first.size(0) > 0 && first.size(1) % gpu::kPackSize == 0 &&
      IsStorageType(first.scalar_type())) {
    Tensors inputs = {first};
    for (const auto& [down, up, bias] : layers) inputs.insert(inputs.end(), {down, up, bias});
    kCross.Qualify(inputs, [](const Tensors& in) -> Tensors {
      std::vector<CrossLayer> copies;
      for (size_t i = 1; i < in.size(); i += 3) copies.push_back({in[i], in[i + 1], in[i + 2]});
      return {CrossNetwork(in[0], copies)};
    });
    if (kCross.IsOn(first.device())) {
      for (torch::Tensor& input : inputs) {
        if (input.dim() == 2) input = Packed(input.to(AutocastType(first.device())));
      }
      return FusedCross::apply(at::TensorList(inputs));
    }
  }
  torch::Tensor x = first;
  for (const auto& [down, up, bias] : layers) {
    x = AddProduct::apply(x, first, Linear(Linear(x, down), up, bias));
  }
  return x;
}

torch::Tensor DotProducts(const torch::Tensor& vectors) { return Gram::apply(vectors); }

}  // namespace trainmark::dlrm
