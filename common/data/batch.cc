#include "common/data/batch.h"

namespace trainmark {
namespace {

template <typename Function>
Batch Map(Batch batch, Function function) {
  batch.ids = function(batch.ids);
  for (auto& [name, tensor] : batch.tensors) tensor = function(tensor);
  return batch;
}

}  // namespace

Batch Batch::To(torch::Device device) const {
  return Map(*this,
             [&](const torch::Tensor& all) { return all.to(device, /*non_blocking=*/true); });
}

Batch Batch::Slice(int64_t first, int64_t count) const {
  return Map(*this, [&](const torch::Tensor& all) { return all.narrow(0, first, count); });
}

}  // namespace trainmark
