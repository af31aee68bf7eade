// An exponential moving average (EMA) of a model's weights, for any optimizer.

#ifndef TRAINMARK_COMMON_OPTIM_MOVING_AVERAGE_H_
#define TRAINMARK_COMMON_OPTIM_MOVING_AVERAGE_H_

#include <vector>

#include "common/kernels/moving_average/moving_average.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// Keeps the parameters of `average` as a moving average of the parameters of `trained`. Update
// number n uses a decay of min(decay, n / (9 + n)), so that the initial weights are soon forgotten.
//
//   adamw.Update(step);
//   average.Update(adamw.updates(), step.apply);
//
// For an optimizer that does not count its updates, pass `step.step + 1`.
class MovingAverage {
 public:
  // The two modules must have parameters of the same names and shapes.
  MovingAverage(const torch::nn::Module& trained, const torch::nn::Module& average, double decay);

  // `updates` (int64) counts the optimizer's updates, including this step's. Nothing changes if
  // `apply` (bool) is false. Both are scalars on the device.
  void Update(const torch::Tensor& updates, const torch::Tensor& apply);

 private:
  const double decay_;
  std::vector<AveragedTensor> tensors_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_MOVING_AVERAGE_H_
