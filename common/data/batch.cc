#include "common/data/batch.h"

#include "common/device/stream.h"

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
  return Map(*this, [&](const torch::Tensor& all) { return MoveTo(all, device); });
}

Batch Batch::Upload(torch::Device device) const {
  if (device.is_cpu()) return *this;
  Batch uploaded;
  RunOn(SideStream::kCopies, device, [&] {
    uploaded = Map(*this, [&](const torch::Tensor& all) {
      return all.is_cpu() ? MoveTo(all.pin_memory(), device) : all;
    });
  });
  return uploaded;
}

Batch Batch::Clone() const {
  return Map(*this, [](const torch::Tensor& all) { return all.clone(); });
}

Batch Batch::Slice(int64_t first, int64_t count) const {
  return Map(*this, [&](const torch::Tensor& all) { return all.narrow(0, first, count); });
}

}  // namespace trainmark
