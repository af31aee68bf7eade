#include "common/optim/precision.h"

#include "ATen/Context.h"
#include "ATen/autocast_mode.h"
#include "common/base/machine.h"

namespace trainmark {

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

Autocast::Autocast(Precision::Value precision, torch::Device device) : device_(device.type()) {
  if (precision != Precision::bf16 && precision != Precision::fp16) return;
  at::autocast::set_autocast_dtype(device_,
                                   precision == Precision::bf16 ? torch::kBFloat16 : torch::kHalf);
  at::autocast::set_autocast_enabled(device_, true);
}

Autocast::~Autocast() {
  at::autocast::set_autocast_enabled(device_, false);
  // The cache holds converted weights, which the next update makes stale.
  at::autocast::clear_cache();
}

}  // namespace trainmark
