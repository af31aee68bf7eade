// Mixed precision: choosing the precision that a device computes in, and autocast scopes.

#ifndef TRAINMARK_COMMON_DEVICE_PRECISION_H_
#define TRAINMARK_COMMON_DEVICE_PRECISION_H_

#include <string>

#include "absl/status/status.h"
#include "common/device/precision.pb.h"
#include "torch/types.h"

namespace trainmark {

// Returns the precision that the device will really use, and sets LibTorch up for it. `auto` is
// bf16 where the hardware has it and otherwise fp32. A CPU has no tf32, and uses fp32.
Precision::Value SelectPrecision(Precision::Value wanted, torch::Device device);

// Returns bad input if `device` cannot train in `precision`. A CPU emulates FP8, slowly.
absl::Status CheckDeviceTrainsIn(Precision::Value precision, torch::Device device);

// Returns the type of activations and matrix products under an Autocast of `precision`.
torch::Dtype ActivationType(Precision::Value precision);

// Returns the error for a prediction on `input` whose output is not finite. The likely cause is a
// 16-bit overflow.
inline absl::Status NonFiniteOutputError(const std::string& input) {
  return absl::OutOfRangeError(input + ": the model's output is not finite; try precision=fp32");
}

// The counterpart of torch.autocast. While the object lives, this thread's operators run in
// `precision` wherever PyTorch's autocast would apply. Scopes nest: an inner scope may choose
// another precision, or fp32 to turn autocast off, and the outer setting is restored when the inner
// scope ends.
//
//   const Autocast autocast(Precision::bf16, device);
class Autocast {
 public:
  Autocast(Precision::Value precision, torch::Device device);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast();

 private:
  const torch::DeviceType device_;
  const bool was_enabled_;
  const torch::Dtype outer_type_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_PRECISION_H_
