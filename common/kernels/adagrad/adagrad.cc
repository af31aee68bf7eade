#include "common/kernels/adagrad/adagrad.h"

#include <utility>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/adagrad/cpu.h"
#include "common/kernels/adagrad/gpu.h"
#include "common/kernels/adagrad/rules.h"
#include "common/kernels/launch.h"

namespace trainmark {
namespace {

const FastPath kAdagrad({.name = "adagrad", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

void ApplyOnCpu(std::span<const AdagradTensors> tensors, const AdagradStep& step) {
  if (!step.apply.item<bool>()) return;
  const cpu::AdagradRule rule = CpuRule(step);
  for (const AdagradTensors& tensor : tensors) {
    const auto* gradient = tensor.weight.grad().const_data_ptr<float>();
    auto* weight = DataAs<float>(tensor.weight);
    auto* squares = DataAs<float>(tensor.squares);
    ParallelForChunks(tensor.weight.numel(), 1 << 15, [&](int64_t begin, int64_t end) {
      cpu::Step(rule, end - begin, gradient + begin, weight + begin,
                squares == nullptr ? nullptr : squares + begin);
    });
  }
}

void ApplyOnGpu(std::span<const AdagradTensors> tensors, const AdagradStep& step) {
  const int passes = !tensors.empty() && tensors[0].squares.defined() ? 5 : 3;
  gpu::UpdateTensors kernel = {.rule = GpuRule(step)};
  const auto launch = [&] {
    Launch(step.rate.device(), kernel.list.blocks(), kernel,
           Traffic({step.rate, step.gradient_scale, step.apply})
               .Plus(passes * sizeof(float) * kernel.list.elements()));
    kernel.list = {};
  };
  for (const AdagradTensors& tensor : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add({tensor.weight.numel(), DataAs<float>(tensor.weight.grad()),
                     DataAs<float>(tensor.weight), DataAs<float>(tensor.squares)});
  }
  launch();
}

void Qualify(std::span<const AdagradTensors> tensors, const AdagradStep& step) {
  Tensors operands;
  for (const auto& [weight, squares] : tensors) operands.insert(operands.end(), {weight, squares});
  kAdagrad.Qualify(operands, [&](const Tensors& in) {
    std::vector<AdagradTensors> copies;
    for (size_t i = 0; i < tensors.size(); ++i) {
      copies.push_back({in[2 * i], in[2 * i + 1]});
      copies[i].weight.mutable_grad() = tensors[i].weight.grad().clone();
    }
    ApplyAdagrad(copies, step);
    return Tensors();
  });
}

}  // namespace

void ApplyAdagrad(std::span<const AdagradTensors> tensors, const AdagradStep& step) {
  const torch::Device device = step.rate.device();
  const torch::NoGradGuard no_grad;
  if (kAdagrad.IsQualifying()) Qualify(tensors, step);
  if (!kAdagrad.IsOn(device)) return ApplyAdagradReference(tensors, step);
  (ActsAsGpu(device) ? ApplyOnGpu : ApplyOnCpu)(tensors, step);
}

}  // namespace trainmark
