#ifndef TRAINMARK_WORKLOADS_DLRM_OPTIMIZER_H_
#define TRAINMARK_WORKLOADS_DLRM_OPTIMIZER_H_

#include <vector>

#include "common/optim/optimizer.h"
#include "torch/nn/module.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/update.h"
#include "workloads/dlrm/tables.h"

namespace trainmark::dlrm {

// SGD or Adagrad for the layers and the tables; kernels/update.h has the formulas. Of a rank's own
// tables it touches only the rows that were looked up.
class DlrmOptimizer final : public Optimizer {
 public:
  // `network` and `tables` must outlive it.
  DlrmOptimizer(OptimizerConfig config, const torch::nn::Module& network, Tables& tables);

  std::vector<torch::Tensor> ReplicatedParameters() const override;
  torch::Tensor ShardedSquaredNorm() const override;
  void Update(const StepState& step) override;
  void AddState(State& state) const override;

 private:
  Trained Train(const torch::Tensor& weight) const;

  const OptimizerConfig config_;
  const torch::nn::Module& network_;
  Tables& tables_;
  Trained owned_;
  Trained replicated_;
  // The network's parameters, after the replicated tables if there are any.
  std::vector<Trained> dense_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_OPTIMIZER_H_
