#include <vector>

#include "common/kernels/swiglu/swiglu.h"

namespace trainmark {

torch::Tensor SwiGluReference(const torch::Tensor& gate_up) {
  const std::vector<torch::Tensor> halves = gate_up.chunk(2, 1);
  return torch::silu(halves[0]) * halves[1];
}

}  // namespace trainmark
