#include "common/kernels/momentum/gpu_launch.h"

#include <utility>

#include "common/kernels/gpu/tensor_list.h"
#include "common/kernels/launch.h"
#include "common/kernels/momentum/gpu.h"

namespace trainmark {
namespace {

using List = gpu::TensorList<gpu::MomentumSlot>;

void ApplyTo(const List& list, const MomentumStep& step) {
  const torch::Device device = step.rate.device();
  const auto* gradient_scale = step.gradient_scale.const_data_ptr<float>();
  torch::Tensor squares;
  if (step.lars) {
    squares = torch::empty({list.blocks(), 2}, step.rate.options());
    Launch(device, list.blocks(),
           gpu::SumSquares{list, gradient_scale, DataAs<gpu::Squares>(squares)},
           Traffic().Plus(2 * sizeof(float) * list.elements()));
  }
  Launch(device, list.blocks(),
         gpu::StepWithMomentum{.list = list,
                               .chunk_sums = DataAs<gpu::Squares>(squares),
                               .lars = step.lars,
                               .momentum = static_cast<float>(step.momentum),
                               .trust = static_cast<float>(step.trust),
                               .epsilon = static_cast<float>(step.epsilon),
                               .rate = step.rate.const_data_ptr<float>(),
                               .gradient_scale = gradient_scale,
                               .apply = step.apply.const_data_ptr<bool>()},
         Traffic({step.rate, step.gradient_scale, step.apply})
             .Plus(5 * sizeof(float) * list.elements()));
}

}  // namespace

void ApplyMomentumOnGpu(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  List list;
  for (const MomentumSlot& slot : slots) {
    if (list.full()) ApplyTo(std::exchange(list, {}), step);
    list.Add({.size = slot.weight.numel(),
              .gradient = slot.gradient.const_data_ptr<float>(),
              .velocity = slot.velocity.data_ptr<float>(),
              .weight = slot.weight.data_ptr<float>(),
              .weight_decay = static_cast<float>(slot.weight_decay),
              .adaptive = step.lars && slot.adaptive});
  }
  ApplyTo(list, step);
}

}  // namespace trainmark
