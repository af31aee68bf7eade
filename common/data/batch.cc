#include "common/data/batch.h"

#include <cstring>

#include "c10/core/DeviceGuard.h"
#include "common/device/stream.h"

namespace trainmark {
namespace {

template <typename Function>
Batch Map(Batch batch, Function function) {
  batch.ids = function(batch.ids);
  for (auto& [name, tensor] : batch.tensors) tensor = function(tensor);
  return batch;
}

// Tensor::pin_memory() would start a team of OpenMP threads for each loader thread.
torch::Tensor Pinned(const torch::Tensor& tensor) {
  torch::Tensor pinned = torch::empty(tensor.sizes(), tensor.options().pinned_memory(true));
  if (tensor.numel() > 0) {
    std::memcpy(pinned.data_ptr(), tensor.contiguous().const_data_ptr(), tensor.nbytes());
  }
  return pinned;
}

}  // namespace

Batch Batch::To(torch::Device device) const {
  return Map(*this, [&](const torch::Tensor& all) { return MoveTo(all, device); });
}

Batch Batch::Upload(torch::Device device) const {
  if (device.is_cpu()) return *this;
  Batch uploaded;
  RunOnSideStream(SideStream::kCopies, device, [&] {
    uploaded = Map(*this, [&](const torch::Tensor& all) {
      return all.is_cpu() ? MoveTo(Pinned(all), device) : all;
    });
  });
  return uploaded;
}

Batch Batch::Pin(torch::Device gpu) const {
  // A thread that has not selected a GPU would pin through GPU 0, and create a CUDA context there.
  const c10::DeviceGuard current(gpu);
  return Map(*this, [](const torch::Tensor& all) { return all.is_cpu() ? Pinned(all) : all; });
}

Batch Batch::Clone() const {
  return Map(*this, [](const torch::Tensor& all) { return all.clone(); });
}

Batch Batch::Slice(int64_t first, int64_t count) const {
  return Map(*this, [&](const torch::Tensor& all) { return all.narrow(0, first, count); });
}

}  // namespace trainmark
