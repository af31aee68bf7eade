// The values other than the batch that change from step to step.

#ifndef TRAINMARK_COMMON_OPTIM_STEP_STATE_H_
#define TRAINMARK_COMMON_OPTIM_STEP_STATE_H_

#include "torch/types.h"

namespace trainmark {

// Each member is a scalar on the device that is updated in place, so that a step needs no
// synchronization with the host and can be replayed as a graph.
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
  // How much the learning rate has yet to rise in the schedule's warm-up.
  torch::Tensor warmup_left;
  torch::Tensor loss_scale;
  // The factor by which an optimizer multiplies the gradients. It undoes the loss scale and applies
  // gradient clipping.
  torch::Tensor gradient_scale;
  // If false, optimizers must change nothing. That is the case after an overflow, and in the trial
  // steps that warm up the device before training.
  torch::Tensor apply;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_STEP_STATE_H_
