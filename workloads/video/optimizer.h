#ifndef TRAINMARK_WORKLOADS_VIDEO_OPTIMIZER_H_
#define TRAINMARK_WORKLOADS_VIDEO_OPTIMIZER_H_

#include <map>
#include <string>
#include <vector>

#include "common/optim/optimizer.h"
#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/kernels/adamw.h"

namespace trainmark::video {

// Trains one network with AdamW, and keeps another of the same shape as its moving average. The
// average is the run's result, so the trained weights are part of the optimizer's state.
class AveragingAdamW final : public Optimizer {
 public:
  // `trained` starts from the weights that `average` has. It keeps the `rounded` copies of those
  // weights, by name, current.
  AveragingAdamW(OptimizerConfig config, const torch::nn::Module& trained,
                 const torch::nn::Module& average,
                 const std::map<std::string, torch::Tensor>& rounded = {});

  std::vector<torch::Tensor> ReplicatedParameters() const override { return parameters_; }
  void Update(const StepState& step) override { ApplyAdamW(tensors_, config_, step, updates_); }
  void OnStateRestored() override;
  void AddState(State& state) const override;

 private:
  OptimizerConfig config_;
  std::vector<std::string> names_;
  std::vector<torch::Tensor> parameters_;
  std::vector<AdamTensors> tensors_;
  torch::Tensor updates_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_OPTIMIZER_H_
