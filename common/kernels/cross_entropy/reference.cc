#include "common/kernels/cross_entropy/cross_entropy.h"

namespace trainmark {

torch::Tensor CrossEntropyInPlaceReference(const torch::Tensor& logits, const torch::Tensor& labels,
                                           bool to_gradient) {
  const torch::Tensor log_probabilities = logits.log_softmax(1, torch::kFloat);
  const torch::Tensor counts = labels.ge(0).unsqueeze(1).to(torch::kFloat);
  const torch::Tensor columns = labels.clamp_min(0).unsqueeze(1);
  const torch::Tensor losses = -log_probabilities.gather(1, columns) * counts;
  if (to_gradient) {
    const torch::Tensor& probabilities = log_probabilities.exp_();
    probabilities.scatter_(1, columns, probabilities.gather(1, columns) - 1);
    logits.copy_(probabilities.mul_(counts));
  }
  return losses.squeeze(1);
}

}  // namespace trainmark
