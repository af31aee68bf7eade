#ifndef TRAINMARK_WORKLOADS_DLRM_WITH_BACKWARD_H_
#define TRAINMARK_WORKLOADS_DLRM_WITH_BACKWARD_H_

#include <functional>

#include "absl/functional/function_ref.h"
#include "torch/types.h"

namespace trainmark::dlrm {

// From the gradient of a result to that of the input, which may be left undefined.
using Backward = std::function<torch::Tensor(const torch::Tensor&)>;

// Returns what `forward` does, which autograd does not look into. To autograd it is a function of
// `input`, with `backward` for its derivative.
torch::Tensor WithBackward(const torch::Tensor& input, absl::FunctionRef<torch::Tensor()> forward,
                           Backward backward);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_WITH_BACKWARD_H_
