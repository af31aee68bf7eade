// Defines a custom autograd function from two closures:
//
//   torch::Tensor y = WithBackward(
//       x, [&] { return 2 * x; }, [](const torch::Tensor& gradient) { return 2 * gradient; });

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_WITH_BACKWARD_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_WITH_BACKWARD_H_

#include <functional>

#include "absl/functional/function_ref.h"
#include "torch/types.h"

namespace trainmark::dlrm {

// Maps the gradient of the result to the gradient of the input. It may return an undefined tensor.
using Backward = std::function<torch::Tensor(const torch::Tensor&)>;

// Returns `forward()`, whose operations autograd does not record. Autograd treats the result as a
// function of `input`, and calls `backward` to differentiate it.
torch::Tensor WithBackward(const torch::Tensor& input, absl::FunctionRef<torch::Tensor()> forward,
                           Backward backward);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_WITH_BACKWARD_H_
