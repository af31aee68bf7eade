#ifndef TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_
#define TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_

#include <cstdint>

#include "common/checkpoint/state.h"
#include "torch/types.h"

namespace trainmark {

// Keeps fp16 gradients in range. The scale starts at 2^16, halves at each overflow but not below
// 1, and doubles after a run of steps without one. It never waits for the device.
class LossScaler {
 public:
  // Governs `scale`, a scalar, in place.
  explicit LossScaler(torch::Tensor scale, int64_t steps_to_grow = 2000);

  // `finite` is a Boolean scalar: whether all of this step's gradients were.
  void Update(const torch::Tensor& finite);

  void AddState(State& state) const;

 private:
  torch::Tensor scale_;
  torch::Tensor good_steps_;
  int64_t steps_to_grow_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_LOSS_SCALER_H_
