// The base class of SGD, LARS, AdamW and Adagrad. It handles parameter groups, frozen parameters
// and sharded state.

#ifndef TRAINMARK_COMMON_OPTIM_GROUPED_OPTIMIZER_H_
#define TRAINMARK_COMMON_OPTIM_GROUPED_OPTIMIZER_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/optim/optimizer.h"
#include "common/optim/parameter_group.pb.h"
#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"
#include "google/protobuf/repeated_ptr_field.h"
#include "torch/types.h"

namespace trainmark {

using ParameterGroups = google::protobuf::RepeatedPtrField<ParameterGroupConfig>;

// An optimizer over a ParameterSet. Each parameter joins the first group whose pattern matches its
// name. Parameters that match no pattern form a default group, which has the last index. The
// constructor turns off requires_grad for the parameters of frozen groups.
class GroupedOptimizer : public Optimizer {
 public:
  // Returns an error if a configured group gets no parameter, or if every parameter is frozen.
  absl::Status Validate() const override;
  std::vector<torch::Tensor> ReplicatedParameters() const override;
  torch::Tensor ShardedSquaredNorm() const override;

 protected:
  GroupedOptimizer(ParameterSet parameters, ParameterGroups groups);

  const ParameterSet& parameters() const { return parameters_; }
  int group_count() const { return groups_.size() + 1; }

  // The group's learning rate in this step, as a scalar on the device.
  torch::Tensor LearningRateOf(int group, const StepState& step) const;
  double WeightDecayOf(int group, double otherwise) const;

  // Creates a state tensor of zeros with the shape of this rank's slice of `parameter`. Checkpoints
  // store it as "<parameter name>/<kind>".
  torch::Tensor NewState(const Parameter& parameter, std::string_view kind);
  const State& parameter_state() const { return state_; }

 private:
  ParameterSet parameters_;
  const ParameterGroups groups_;
  std::vector<bool> group_is_used_;
  State state_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_GROUPED_OPTIMIZER_H_
