#include "workloads/video/model/recompute.h"

#include "ATen/autocast_mode.h"
#include "common/optim/precision.h"
#include "torch/autograd.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;

struct Call : torch::CustomClassHolder {
  std::function<Tensors(const Tensors&)> function;
  Precision::Value precision = Precision::fp32;
};

struct Recompute : torch::autograd::Function<Recompute> {
  static Tensors forward(AutogradContext* context, at::TensorList inputs,
                         const c10::intrusive_ptr<Call>& call) {
    context->save_for_backward(inputs.vec());
    context->saved_data["call"] = c10::IValue::make_capsule(call);
    context->set_materialize_grads(false);
    return call->function(inputs.vec());
  }

  static Tensors backward(AutogradContext* context, const Tensors& gradients) {
    const auto call =
        c10::static_intrusive_pointer_cast<Call>(context->saved_data["call"].toCapsule());
    Tensors inputs = context->get_saved_variables();
    for (torch::Tensor& input : inputs) input = input.detach().requires_grad_();
    const Tensors outputs = [&] {
      const torch::AutoGradMode with_gradients(true);
      const Autocast autocast(call->precision, inputs[0].device());
      return call->function(inputs);
    }();
    Tensors roots, of_roots;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!gradients[i].defined()) continue;
      roots.push_back(outputs[i]);
      of_roots.push_back(gradients[i]);
    }
    torch::autograd::backward(roots, of_roots);
    Tensors results(inputs.size() + 1);
    for (size_t i = 0; i < inputs.size(); ++i) results[i] = inputs[i].grad();
    return results;
  }
};

}  // namespace

Tensors Recomputed(const std::function<Tensors(const Tensors&)>& function, const Tensors& inputs) {
  const auto call = c10::make_intrusive<Call>();
  call->function = function;
  const torch::DeviceType device = inputs[0].device().type();
  if (at::autocast::is_autocast_enabled(device)) {
    const bool half = at::autocast::get_autocast_dtype(device) == torch::kHalf;
    call->precision = half ? Precision::fp16 : Precision::bf16;
  }
  return Recompute::apply(at::TensorList(inputs), call);
}

}  // namespace trainmark::video
