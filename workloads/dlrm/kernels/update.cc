#include "workloads/dlrm/kernels/update.h"

#include <utility>

#include "common/base/parallel.h"
#include "common/kernels/choice.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/cpu_rows.h"
#include "workloads/dlrm/kernels/gpu_update.h"
#include "workloads/dlrm/kernels/rules.h"

namespace trainmark::dlrm {
namespace {

void UpdateOnCpu(std::span<const Trained> tensors, const UpdateStep& step) {
  if (!step.apply.item<bool>()) return;
  const cpu::Rule rule = CpuRule(step);
  for (const Trained& tensor : tensors) {
    const auto* gradient = tensor.weight.grad().const_data_ptr<float>();
    auto* weight = DataAs<float>(tensor.weight);
    auto* squares = DataAs<float>(tensor.squares);
    ParallelForChunks(tensor.weight.numel(), 1 << 15, [&](int64_t begin, int64_t end) {
      cpu::Step(rule, end - begin, gradient + begin, weight + begin,
                squares == nullptr ? nullptr : squares + begin);
    });
  }
}

void UpdateOnGpu(std::span<const Trained> tensors, const UpdateStep& step) {
  gpu::UpdateTensors kernel = {.rule = GpuRule(step)};
  const auto launch = [&] {
    Launch(step.rate.device(), kernel.list.blocks(), kernel);
    kernel.list = {};
  };
  for (const Trained& tensor : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add({tensor.weight.numel(), DataAs<float>(tensor.weight.grad()),
                     DataAs<float>(tensor.weight), DataAs<float>(tensor.squares)});
  }
  launch();
}

}  // namespace

void UpdateDense(std::span<const Trained> tensors, const UpdateStep& step) {
  const torch::Device device = step.rate.device();
  if (!UseFast(Kernel::kAdagrad, device)) return UpdateDenseReference(tensors, step);
  (ActsAsGpu(device) ? UpdateOnGpu : UpdateOnCpu)(tensors, step);
}

void UpdateDenseReference(std::span<const Trained> tensors, const UpdateStep& step) {
  const torch::NoGradGuard no_grad;
  for (const auto& [weight, squares] : tensors) {
    const torch::Tensor gradient = torch::where(step.apply, weight.grad() * step.gradient_scale, 0);
    if (squares.defined())
      gradient.div_(squares.addcmul_(gradient, gradient).sqrt() + step.epsilon);
    weight.sub_(gradient * step.rate);
  }
}

}  // namespace trainmark::dlrm
