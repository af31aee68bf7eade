#ifndef TRAINMARK_COMMON_OPTIM_PRECISION_H_
#define TRAINMARK_COMMON_OPTIM_PRECISION_H_

#include <string>

#include "absl/status/status.h"
#include "common/optim/precision.pb.h"
#include "torch/types.h"

namespace trainmark {

// Returns the precision that the device will really use, and sets LibTorch up for it. `auto` is
// bf16 where the hardware has it and otherwise fp32. A CPU has no tf32, and uses fp32.
Precision::Value SelectPrecision(Precision::Value wanted, torch::Device device);

// For a prediction on `input`, where the likely cause is an overflow in 16 bits.
inline absl::Status OutputIsNotFinite(const std::string& input) {
  return absl::OutOfRangeError(input + ": the model's output is not finite; try precision=fp32");
}

// While it lives, this thread's operations run in `precision` where PyTorch's autocast would.
class Autocast {
 public:
  Autocast(Precision::Value precision, torch::Device device);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast();

 private:
  torch::DeviceType device_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_PRECISION_H_
