#include "common/device/precision.h"

#include "ATen/Context.h"
#include "ATen/autocast_mode.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/device/cuda.h"

namespace trainmark {
namespace {

// Autocast's cache of converted weights does not record their type, so changing the type must clear
// the cache.
void SetAutocastType(torch::DeviceType device, torch::Dtype type) {
  if (type != at::autocast::get_autocast_dtype(device)) at::autocast::clear_cache();
  at::autocast::set_autocast_dtype(device, type);
}

}  // namespace

Precision::Value SelectPrecision(Precision::Value wanted, torch::Device device) {
  Precision::Value precision = wanted;
  if (wanted == Precision::auto_) {
    precision = device.is_cuda() || HasNativeBfloat16() ? Precision::bf16 : Precision::fp32;
  }
  if (wanted == Precision::tf32 && device.is_cpu()) precision = Precision::fp32;
  if (device.is_cuda()) {
    at::globalContext().setAllowTF32CuDNN(precision != Precision::fp32);
    at::globalContext().setAllowTF32CuBLAS(precision != Precision::fp32);
  }
  return precision;
}

absl::Status CheckDeviceTrainsIn(Precision::Value precision, torch::Device device) {
  if (precision != Precision::fp8 || !device.is_cuda() || cuda::HasFp8(device)) {
    return absl::OkStatus();
  }
  return BadInput(
      "precision=fp8 needs compute capability 8.9 or later, which the %s lacks; use bf16",
      cuda::CardName(device));
}

torch::Dtype ActivationType(Precision::Value precision) {
  if (precision == Precision::bf16 || precision == Precision::fp8) return torch::kBFloat16;
  return precision == Precision::fp16 ? torch::kHalf : torch::kFloat;
}

Autocast::Autocast(Precision::Value precision, torch::Device device)
    : device_(device.type()),
      was_enabled_(at::autocast::is_autocast_enabled(device_)),
      outer_type_(at::autocast::get_autocast_dtype(device_)) {
  const bool enabled = ActivationType(precision) != torch::kFloat;
  at::autocast::increment_nesting();
  at::autocast::set_autocast_enabled(device_, enabled);
  if (enabled) SetAutocastType(device_, ActivationType(precision));
}

Autocast::~Autocast() {
  at::autocast::set_autocast_enabled(device_, was_enabled_);
  SetAutocastType(device_, outer_type_);
  // The cache holds converted weights, which the next update makes stale.
  if (at::autocast::decrement_nesting() == 0) at::autocast::clear_cache();
}

}  // namespace trainmark
