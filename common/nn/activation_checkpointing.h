// Activation checkpointing, which saves memory by computing part of a forward pass twice.

#ifndef TRAINMARK_COMMON_NN_ACTIVATION_CHECKPOINTING_H_
#define TRAINMARK_COMMON_NN_ACTIVATION_CHECKPOINTING_H_

#include <functional>

#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

// Returns `segment(inputs)`, and saves only the inputs for backward. Backward calls `segment`
// again, under the same autocast setting. Besides its inputs, the segment may use parameters and
// constants, but no other result of the forward pass. Segments may share a parameter, which still
// receives its complete gradient exactly once. There must be at least one input.
//
// `segment` is kept until backward, so it must not refer to the caller's local variables.
//
//   x = WithActivationCheckpointing([this](const Tensors& in) -> Tensors { return {block_(in[0])};
//   }, {x})[0];
Tensors WithActivationCheckpointing(const std::function<Tensors(const Tensors&)>& segment,
                                    const Tensors& inputs);

// Frees an activation that is cheap to compute again, such as the result of a norm, until backward
// needs it. `output` must be the result of the only operator that uses `activation`, and the caller
// must not read `activation` again. `recompute` returns its value, and is called without gradients
// under the same autocast setting.
//
//   const torch::Tensor squares = x.square();
//   const torch::Tensor y = layer(squares);
//   FreeUntilBackward(squares, y, [x] { return x.square(); });
void FreeUntilBackward(const torch::Tensor& activation, const torch::Tensor& output,
                       std::function<torch::Tensor()> recompute);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_ACTIVATION_CHECKPOINTING_H_
