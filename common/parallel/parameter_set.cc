#include "common/parallel/parameter_set.h"

#include <algorithm>
#include <utility>

namespace trainmark {

void ParameterSet::Add(const torch::nn::Module& module) {
  for (const auto& parameter : module.named_parameters()) Add(parameter.key(), parameter.value());
}

void ParameterSet::Add(std::string name, const torch::Tensor& replicated) {
  const auto is_tied = [&](const Parameter& other) { return other.local.is_same(replicated); };
  if (std::ranges::any_of(parameters_, is_tied)) return;
  parameters_.push_back({std::move(name), replicated, replicated.sizes().vec()});
}

void ParameterSet::AddSharded(std::string name, const torch::Tensor& local, int64_t first_row,
                              int64_t total_rows) {
  std::vector<int64_t> shape = local.sizes().vec();
  shape.at(0) = total_rows;
  parameters_.push_back({std::move(name), local, shape, Parameter::Placement::kSharded, first_row});
}

std::vector<torch::Tensor> ParameterSet::Trained(Parameter::Placement placement) const {
  std::vector<torch::Tensor> tensors;
  for (const Parameter& parameter : parameters_) {
    if (parameter.trains() && parameter.placement == placement) tensors.push_back(parameter.local);
  }
  return tensors;
}

}  // namespace trainmark
