// A language model's head and its cross-entropy, computed for one chunk of tokens at a time. The
// logits of one sequence of 8,192 tokens would take 4.2 GB in fp32 with Llama 3's vocabulary.
//
// N: tokens. D: width. V: vocabulary. Labels are [N] int64 and below V. A token with a negative
// label has no loss, and a CPU does not compute its logits.

#ifndef TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CROSS_ENTROPY_H_
#define TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CROSS_ENTROPY_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Each chunk costs a pass over the weight, and over its gradient if it trains. Only a GPU's
// products are fast enough to notice that.
constexpr int64_t TokensInHeadChunk(bool on_gpu, bool weight_trains) {
  if (!on_gpu) return 256;
  return weight_trains ? 8192 : 4096;
}

// Returns the sum over the tokens of the cross-entropy of hidden * transpose(weight), in fp32.
//   hidden: [N, D]. weight: [V, D], which receives the gradient in fp32.
//   values: the weight's values, detached and in any type.
//
// Each chunk's gradients are computed in the forward pass, while its logits are at hand, and
// backward only scales them. So backward may be called only once.
torch::Tensor HeadCrossEntropy(const torch::Tensor& hidden, const torch::Tensor& weight,
                               const torch::Tensor& values, const torch::Tensor& labels);

// Returns the [N] fp32 loss of each token, without gradients.
torch::Tensor HeadTokenLosses(const torch::Tensor& hidden, const torch::Tensor& values,
                              const torch::Tensor& labels);

// The part of both that has a fast version. Returns the [N] fp32 losses of the contiguous [N, V]
// `logits`. With `to_gradient`, it overwrites the logits with the gradient of the losses' sum.
torch::Tensor CrossEntropyInPlace(const torch::Tensor& logits, const torch::Tensor& labels,
                                  bool to_gradient);
torch::Tensor CrossEntropyInPlaceReference(const torch::Tensor& logits, const torch::Tensor& labels,
                                           bool to_gradient);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CROSS_ENTROPY_H_
