#include "workloads/dlrm/model/with_backward.h"

#include <utility>

#include "torch/autograd.h"

namespace trainmark::dlrm {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Closure : torch::CustomClassHolder {
  explicit Closure(Backward backward) : backward(std::move(backward)) {}
  Backward backward;
};

struct Opaque : torch::autograd::Function<Opaque> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& /*input*/,
                               absl::FunctionRef<torch::Tensor()> compute, Backward derivative) {
    context->saved_data["closure"] =
        c10::IValue::make_capsule(c10::make_intrusive<Closure>(std::move(derivative)));
    return compute();
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto closure = context->saved_data["closure"].toCapsule();
    return {static_cast<const Closure&>(*closure).backward(gradients[0]), {}, {}};
  }
};

}  // namespace

torch::Tensor WithBackward(const torch::Tensor& input, absl::FunctionRef<torch::Tensor()> forward,
                           Backward backward) {
  return Opaque::apply(input, forward, std::move(backward));
}

}  // namespace trainmark::dlrm
