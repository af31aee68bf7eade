// Keyed dropout. A token's mask depends only on the seed, the step, its sample, its position and
// the layer. It is therefore the same on every device, for any number of ranks, in a replayed graph
// and after a resume, and backward draws it again and need not store it.

#ifndef TRAINMARK_COMMON_KERNELS_DROPOUT_DROPOUT_H_
#define TRAINMARK_COMMON_KERNELS_DROPOUT_DROPOUT_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Returns the [B * length] int64 keys of the tokens of B sequences. `seed` and `step` are the
// scalars of a StepState, and `samples` is the [B] ids of a Batch.
torch::Tensor DropoutKeys(const torch::Tensor& seed, const torch::Tensor& step,
                          const torch::Tensor& samples, int64_t length);

// Returns the [N, width] `x` with each value either multiplied by zero, with `probability` in
// [0, 1), or divided by 1 - probability. `keys` has one for each row, and `salt` tells layers
// apart.
//
// It is not differentiable. The gradient of `x` is the same function of the result's gradient.
torch::Tensor KeyedDropout(const torch::Tensor& x, const torch::Tensor& keys, uint32_t salt,
                           double probability);
torch::Tensor KeyedDropoutReference(const torch::Tensor& x, const torch::Tensor& keys,
                                    uint32_t salt, double probability);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_DROPOUT_DROPOUT_H_
