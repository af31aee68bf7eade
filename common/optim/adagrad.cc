#include "common/optim/adagrad.h"

#include <utility>

#include "absl/log/absl_check.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

Adagrad::Adagrad(Options options, ParameterSet trained)
    : GroupedOptimizer(std::move(trained), {}), epsilon_(options.epsilon) {
  for (const Parameter& parameter : parameters()) {
    if (!parameter.trains()) continue;
    ABSL_CHECK(!parameter.rounded.defined()) << "only AdamW keeps a rounded copy up to date";
    tensors_.push_back(
        {parameter.local, options.adaptive ? NewState(parameter, "squares") : torch::Tensor()});
  }
}

}  // namespace trainmark
