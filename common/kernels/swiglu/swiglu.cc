#include "common/kernels/swiglu/swiglu.h"

#include <cstdint>

#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "common/kernels/swiglu/cpu.h"
#include "common/kernels/swiglu/gpu.h"
#include "common/kernels/swiglu/pass.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kSwiGlu({.name = "swiglu", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

// Returns the output, or with a `gradient` of the output the gradient of `gate_up`. For
// `recomputed`, see SwiGluPass.
torch::Tensor Run(const torch::Tensor& gate_up, const torch::Tensor& gradient,
                  const torch::Tensor& recomputed = {}) {
  const int64_t tokens = gate_up.size(0);
  const int width = gate_up.size(1) / 2;
  torch::Tensor result = gate_up.new_empty({tokens, gradient.defined() ? 2 * width : width});
  const SwiGluPass pass = {tokens,
                           width,
                           gate_up.const_data_ptr(),
                           DataAs<char>(gradient),
                           result.data_ptr(),
                           DataAs<char>(recomputed)};
  if (ActsAsGpu(gate_up.device())) {
    WithStorageType(gate_up.scalar_type(), [&]<typename T>() {
      LaunchThreads(gate_up.device(), tokens * width / gpu::kPackSize, gpu::GateTokens<T>{pass},
                    {gate_up, gradient, result, recomputed});
    });
  } else {
    cpu::SwiGlu(pass, gate_up.scalar_type() == torch::kBFloat16);
  }
  return result;
}

struct FusedSwiGlu : torch::autograd::Function<FusedSwiGlu> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& gate_up) {
    context->save_for_backward({gate_up});
    return Run(gate_up, /*gradient=*/{});
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {Run(context->get_saved_variables()[0], gradients[0].contiguous())};
  }
};

// `values` are those of `master`, in the type of `gate_up`.
struct SwiGluAndProject : torch::autograd::Function<SwiGluAndProject> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& gate_up,
                               const torch::Tensor& master, const torch::Tensor& values) {
    context->save_for_backward({gate_up, values});
    context->saved_data["master"] = master;
    return Run(gate_up, /*gradient=*/{}).mm(values.t());
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    // The kernel replaces the gradient of SwiGLU's output with that output.
    const torch::Tensor gated = gradients[0].mm(saved[1]);
    const torch::Tensor gate_up_gradient = Run(saved[0], gated, /*recomputed=*/gated);
    if (!context->needs_input_grad(1)) return {gate_up_gradient, {}, {}};
    return {gate_up_gradient,
            WeightGradient(gradients[0], gated, context->saved_data["master"].toTensor()),
            {}};
  }
};

}  // namespace

std::optional<torch::Tensor> FusedSwiGluAndProject(const torch::Tensor& gate_up,
                                                   const Weight& weight) {
  const torch::Device device = gate_up.device();
  if (!ActsAsGpu(device) || !KernelsTakeRows(device, gate_up.scalar_type(), weight.master.size(1)))
    return std::nullopt;
  kSwiGlu.Qualify({gate_up, weight.Differentiable()}, [](const Tensors& in) -> Tensors {
    const std::optional<torch::Tensor> fused = FusedSwiGluAndProject(in[0], in[1]);
    return {fused ? *fused : torch::linear(SwiGluReference(in[0]), in[1])};
  });
  if (!kSwiGlu.IsOn(device)) return std::nullopt;
  return SwiGluAndProject::apply(gate_up.contiguous(), weight.master,
                                 weight.values().to(gate_up.scalar_type()));
}

torch::Tensor SwiGlu(const torch::Tensor& gate_up) {
  if (!KernelsTakeRows(gate_up.device(), gate_up.scalar_type(), gate_up.size(1) / 2)) {
    return SwiGluReference(gate_up);
  }
  kSwiGlu.Qualify({gate_up}, [](const Tensors& copies) -> Tensors { return {SwiGlu(copies[0])}; });
  if (!kSwiGlu.IsOn(gate_up.device())) return SwiGluReference(gate_up);
  return FusedSwiGlu::apply(gate_up.contiguous());
}

}  // namespace trainmark
