// Three fast paths that do what their references do, and go wrong on request.
//
// The request is the variable TOY_FAULTS, as in "product=wrong,sum=hang". Like a bad card, and
// unlike a key, it can differ between ranks and is no part of what a cached verdict depends on.
//
//   wrong      the result is 5% too large
//   gradient   only its gradient is wrong
//   stray      it also writes to a tensor that is none of its operands
//   crash      it dies of a segmentation fault
//   hang       it never returns

#ifndef TRAINMARK_TESTS_TOY_FAST_PATHS_H_
#define TRAINMARK_TESTS_TOY_FAST_PATHS_H_

#include "torch/types.h"

namespace trainmark::toy {

// a * b, a + b and a - b, under the names `product`, `sum` and `difference`. A stray write goes to
// the `bystander`.
torch::Tensor Product(const torch::Tensor& a, const torch::Tensor& b,
                      const torch::Tensor& bystander);
torch::Tensor Sum(const torch::Tensor& a, const torch::Tensor& b, const torch::Tensor& bystander);
torch::Tensor Difference(const torch::Tensor& a, const torch::Tensor& b,
                         const torch::Tensor& bystander);

}  // namespace trainmark::toy

#endif  // TRAINMARK_TESTS_TOY_FAST_PATHS_H_
