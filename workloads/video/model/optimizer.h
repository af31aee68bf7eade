// The video workload's optimizer.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/optim/adamw.h"
#include "common/optim/moving_average.h"
#include "common/optim/optimizer.h"
#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

// Trains one network with AdamW, and keeps an exponential moving average (EMA) of its weights in a
// second network. The average is the run's result, so the trained weights are saved as optimizer
// state.
class AveragingAdamW final : public Optimizer {
 public:
  // Copies the weights of `average` into `trained`, which must outlive the optimizer. `rounded`
  // maps parameter names to low-precision copies of the trained weights, which each update
  // refreshes.
  AveragingAdamW(const OptimizerConfig& config, const torch::nn::Module& trained,
                 const torch::nn::Module& average,
                 const std::map<std::string, torch::Tensor>& rounded);

  absl::Status Validate() const override { return adam_.Validate(); }
  std::vector<torch::Tensor> ReplicatedParameters() const override {
    return adam_.ReplicatedParameters();
  }
  void Update(const StepState& step) override;
  void OnStateRestored() override { adam_.OnStateRestored(); }
  void AddState(State& state) const override;

 private:
  const torch::nn::Module& trained_;
  AdamW adam_;
  MovingAverage average_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_
