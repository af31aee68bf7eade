#include "workloads/maskrcnn/model/rows.h"

#include "common/device/fast_path.h"

namespace trainmark::maskrcnn {

Rows::Rows(const torch::Tensor& chosen) {
  torch::Tensor slots = torch::arange(chosen.numel(), chosen.options());
  if (!ActsAsGpu(chosen.device())) {
    const torch::Tensor used = slots.masked_select(chosen.flatten() >= 0);
    slots = used.numel() > 0 ? used : slots.narrow(0, 0, 1);
  }
  const torch::Tensor kept = chosen.flatten().index_select(0, slots);
  images = slots.div(chosen.size(1), "floor");
  indices = kept.clamp_min(0);
  valid = kept >= 0;
}

torch::Tensor Rows::Gather(const torch::Tensor& values) const {
  return values.size(0) == 1 ? values[0].index_select(0, indices) : values.index({images, indices});
}

torch::Tensor Rows::Mean(const torch::Tensor& values) const {
  return torch::where(valid, values, 0).sum() / valid.sum().clamp_min(1);
}

}  // namespace trainmark::maskrcnn
