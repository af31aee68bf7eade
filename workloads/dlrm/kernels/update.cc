#include "workloads/dlrm/kernels/update.h"

#include <utility>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/cpu_rows.h"
#include "workloads/dlrm/kernels/gpu_update.h"
#include "workloads/dlrm/kernels/rules.h"

namespace trainmark::dlrm {
namespace {

const FastPath kAdagrad({.name = "adagrad", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

void UpdateDenseOnCpu(std::span<const Trained> tensors, const UpdateStep& step) {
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

void UpdateDenseOnGpu(std::span<const Trained> tensors, const UpdateStep& step) {
  const int passes = !tensors.empty() && tensors[0].squares.defined() ? 5 : 3;
  gpu::UpdateTensors kernel = {.rule = GpuRule(step)};
  const auto launch = [&] {
    Launch(step.rate.device(), kernel.list.blocks(), kernel,
           Traffic({step.rate, step.gradient_scale, step.apply})
               .Plus(passes * sizeof(float) * kernel.list.elements()));
    kernel.list = {};
  };
  for (const Trained& tensor : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add({tensor.weight.numel(), DataAs<float>(tensor.weight.grad()),
                     DataAs<float>(tensor.weight), DataAs<float>(tensor.squares)});
  }
  launch();
}

void QualifyDenseUpdate(std::span<const Trained> tensors, const UpdateStep& step) {
  Tensors operands;
  for (const auto& [weight, squares] : tensors) operands.insert(operands.end(), {weight, squares});
  kAdagrad.Qualify(operands, [&](const Tensors& in) {
    std::vector<Trained> copies;
    for (size_t i = 0; i < tensors.size(); ++i) {
      copies.push_back({in[2 * i], in[2 * i + 1]});
      copies[i].weight.mutable_grad() = tensors[i].weight.grad().clone();
    }
    UpdateDense(copies, step);
    return Tensors();
  });
}

}  // namespace

void UpdateDense(std::span<const Trained> tensors, const UpdateStep& step) {
  const torch::Device device = step.rate.device();
  const torch::NoGradGuard no_grad;
  if (kAdagrad.IsQualifying()) QualifyDenseUpdate(tensors, step);
  if (!kAdagrad.IsOn(device)) return UpdateDenseReference(tensors, step);
  (ActsAsGpu(device) ? UpdateDenseOnGpu : UpdateDenseOnCpu)(tensors, step);
}

void UpdateDenseReference(std::span<const Trained> tensors, const UpdateStep& step) {
  const torch::NoGradGuard no_grad;
  const torch::Tensor skip = step.apply.logical_not().to(torch::kFloat);
  const torch::Tensor divisor = step.gradient_scale.reciprocal().to(torch::kFloat);
  for (const bool adagrad : {true, false}) {
    Tensors weights, gradients, sums;
    for (const auto& [weight, squares] : tensors) {
      if (squares.defined() != adagrad) continue;
      weights.push_back(weight);
      gradients.push_back(weight.grad());
      sums.push_back(squares);
    }
    if (weights.empty()) continue;
    if (adagrad) {
      // The number of steps matters only to a rate that decays.
      const Tensors steps(weights.size(), torch::ones_like(step.rate, torch::kFloat));
      at::_fused_adagrad_(weights, gradients, sums, steps, step.rate, /*lr_decay=*/0,
                          /*weight_decay=*/0, step.epsilon, /*maximize=*/false, divisor, skip);
    } else {
      at::_fused_sgd_(weights, gradients, {}, /*weight_decay=*/0, /*momentum=*/0, step.rate,
                      /*dampening=*/0, /*nesterov=*/false, /*maximize=*/false,
                      /*is_first_step=*/false, divisor, skip);
    }
  }
}

}  // namespace trainmark::dlrm
