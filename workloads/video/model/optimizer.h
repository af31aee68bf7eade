// The video workload's optimizer.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_

#include <vector>

#include "absl/status/status.h"
#include "common/optim/adamw.h"
#include "common/optim/moving_average.h"
#include "common/optim/optimizer.h"
#include "common/parallel/parameter_set.h"
#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/transformer.h"

namespace trainmark::video {

// Trains one network with AdamW, and keeps an exponential moving average (EMA) of its weights in a
// second network. The average is the run's result, so the trained weights are saved as optimizer
// state.
class AveragingAdamW final : public Optimizer {
 public:
  // Copies the weights of `average` into `trained`. The two must be sharded among the same ranks,
  // or not at all.
  AveragingAdamW(const OptimizerConfig& config, const Transformer& trained,
                 const Transformer& average);

  absl::Status Validate() const override { return adam_.Validate(); }
  std::vector<torch::Tensor> ReplicatedParameters() const override {
    return adam_.ReplicatedParameters();
  }
  torch::Tensor ShardedSquaredNorm() const override { return adam_.ShardedSquaredNorm(); }
  void Update(const StepState& step) override;
  void OnStateRestored() override { adam_.OnStateRestored(); }
  void AddState(State& state) const override;

 private:
  const ParameterSet trained_;
  AdamW adam_;
  MovingAverage average_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_OPTIMIZER_H_
