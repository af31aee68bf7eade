// DLRM's optimizer.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_OPTIMIZER_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_OPTIMIZER_H_

#include <vector>

#include "common/optim/adagrad.h"
#include "common/optim/optimizer.h"
#include "torch/nn/module.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/model/tables.h"

namespace trainmark::dlrm {

// SGD or Adagrad for the network and the tables. The update of the sharded tables is sparse: it
// touches only the rows that were looked up.
class DlrmOptimizer final : public Optimizer {
 public:
  // `tables` must outlive the optimizer.
  DlrmOptimizer(const OptimizerConfig& config, const torch::nn::Module& network, Tables& tables);

  std::vector<torch::Tensor> ReplicatedParameters() const override {
    return dense_.ReplicatedParameters();
  }
  torch::Tensor ShardedSquaredNorm() const override;
  void Update(const StepState& step) override;
  void AddState(State& state) const override;

 private:
  Tables& tables_;
  Adagrad dense_;  // For the replicated tables, which are one tensor, and for the network.
  AdagradTensors owned_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_OPTIMIZER_H_
