// A model's parameters, as optimizers and data parallelism see them on one rank.

#ifndef TRAINMARK_COMMON_PARALLEL_PARAMETER_SET_H_
#define TRAINMARK_COMMON_PARALLEL_PARAMETER_SET_H_

#include <cstdint>
#include <string>
#include <vector>

#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

struct Parameter {
  enum class Placement {
    kReplicated,  // Every rank has a full copy, and the gradient is summed over the ranks.
    kSharded,     // The first dimension is divided among the ranks, in rank order.
  };

  bool trains() const { return local.requires_grad(); }

  std::string name;
  torch::Tensor local;  // This rank's slice, or the whole of a replicated parameter.
  std::vector<int64_t> global_shape;
  Placement placement = Placement::kReplicated;
  int64_t first_row = 0;  // The index of the slice's first row in the whole parameter.
  // The index of the parameter's group, set by the optimizer. The default group comes after all
  // configured groups.
  int group = 0;
  // An optional 16-bit copy that the model computes with, and that AdamW keeps up to date.
  torch::Tensor rounded = {};
  // Whether the slice repeats that of a lower rank, as when each host has its own set of slices.
  bool is_repeat = false;
};

// Parameters in a fixed order, which must be the same on every rank. The tensors are shared with
// the model.
//
//   ParameterSet parameters(model);
//   parameters.AddSharded("table", own_rows, first_row, total_rows);
//   AdamW optimizer({}, std::move(parameters));
class ParameterSet {
 public:
  ParameterSet() = default;
  // Adds all of the module's parameters as replicated. The constructor is implicit so that a module
  // can be passed to an optimizer.
  // NOLINTNEXTLINE(google-explicit-constructor)
  ParameterSet(const torch::nn::Module& module) { Add(module); }

  void Add(const torch::nn::Module& module);
  // A tied weight is added once, under its first name.
  void Add(std::string name, const torch::Tensor& replicated);
  // Adds this rank's rows of a sharded parameter. The trainer does not reduce their gradient, so
  // in each step the model must replace `local.grad()` with the gradient of the global batch.
  void AddSharded(std::string name, const torch::Tensor& local, int64_t first_row,
                  int64_t total_rows);

  // Returns the local tensors of the parameters that are trained and have this placement.
  std::vector<torch::Tensor> Trained(Parameter::Placement placement) const;

  auto begin() { return parameters_.begin(); }
  auto end() { return parameters_.end(); }
  auto begin() const { return parameters_.begin(); }
  auto end() const { return parameters_.end(); }

 private:
  std::vector<Parameter> parameters_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_PARAMETER_SET_H_
