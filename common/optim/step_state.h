#ifndef TRAINMARK_COMMON_OPTIM_STEP_STATE_H_
#define TRAINMARK_COMMON_OPTIM_STEP_STATE_H_

#include "torch/types.h"

namespace trainmark {

// What changes from step to step besides the batch. Each is a scalar on the device, updated in
// place, so that a step never waits for the host and can be replayed.
struct StepState {
  explicit StepState(torch::Device device)
      : step(torch::zeros({}, torch::dtype(torch::kLong).device(device))),
        seed(torch::zeros_like(step)),
        learning_rate(torch::zeros({}, device)),
        warmup_left(torch::zeros({}, device)),
        loss_scale(torch::ones({}, device)),
        gradient_scale(torch::ones({}, device)),
        apply(torch::ones({}, torch::dtype(torch::kBool).device(device))) {}

  torch::Tensor step;  // The number of steps taken before this one.
  torch::Tensor seed;  // The bits of the run's seed, for keyed draws on the device.
  torch::Tensor learning_rate;
  torch::Tensor warmup_left;  // What the rate has yet to gain in the warm-up.
  torch::Tensor loss_scale;
  // What an optimizer multiplies gradients by. It undoes the loss scale, and clips.
  torch::Tensor gradient_scale;
  // False while warming up and after an overflow: optimizers must then change nothing.
  torch::Tensor apply;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_STEP_STATE_H_
