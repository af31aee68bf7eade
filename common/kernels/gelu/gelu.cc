#include "common/kernels/gelu/gelu.h"

#include "common/device/fast_path.h"
#include "common/kernels/gelu/cpu.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kGelu({.name = "gelu", .on_cpu = FastPath::OnCpu::kByDefault});

torch::Tensor Run(const torch::Tensor& x, const void* gradient) {
  torch::Tensor result = torch::empty_like(x);
  cpu::Gelu({x.numel(), x.scalar_type() == torch::kBFloat16, x.const_data_ptr(), gradient,
             result.data_ptr()});
  return result;
}

struct CpuGelu : torch::autograd::Function<CpuGelu> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& x) {
    context->save_for_backward({x});
    return Run(x, nullptr);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {Run(context->get_saved_variables()[0], gradients[0].contiguous().const_data_ptr())};
  }
};

}  // namespace

torch::Tensor Gelu(const torch::Tensor& x) {
  const bool taken = x.numel() % cpu::kGeluUnit == 0 &&
                     (x.scalar_type() == torch::kFloat || x.scalar_type() == torch::kBFloat16);
  return taken && kGelu.IsOn(x.device()) ? CpuGelu::apply(x.contiguous()) : torch::gelu(x, "tanh");
}

}  // namespace trainmark
