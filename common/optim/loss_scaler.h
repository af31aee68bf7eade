// Dynamic loss scaling for fp16 training, like PyTorch's GradScaler.

#ifndef TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_
#define TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_

#include <cstdint>

#include "common/checkpoint/state.h"
#include "torch/types.h"

namespace trainmark {

// Keeps fp16 gradients in range. The scale starts at 2^16, halves at each overflow but not below 1,
// and doubles after `steps_to_grow` consecutive steps without an overflow. No method waits for the
// device.
class LossScaler {
 public:
  // `scale` is a scalar on the device, which this object initialises and updates in place.
  explicit LossScaler(torch::Tensor scale, int64_t steps_to_grow = 2000);

  // `finite` is a bool scalar that is true if all of this step's gradients were finite.
  void Update(const torch::Tensor& finite);

  void AddState(State& state) const;

 private:
  torch::Tensor scale_;
  torch::Tensor good_steps_;
  int64_t steps_to_grow_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_
