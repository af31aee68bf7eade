// The named losses that Workload::ComputeLosses returns to the trainer.

#ifndef TRAINMARK_COMMON_TRAIN_LOSS_H_
#define TRAINMARK_COMMON_TRAIN_LOSS_H_

#include <map>
#include <string>
#include <utility>

#include "torch/types.h"

namespace trainmark {

// A scalar tensor on the device. Training minimizes the sum of a workload's losses.
//
//   return {{"boxes", errors.mean()},
//           {"text", Loss::Sum(errors_of_tokens.sum(), "token_counts")},
//           {"accuracy", Loss::LoggedOnly(is_right.mean())}};
struct Loss {
  Loss() = default;
  // A mean over the batch's samples, with equal weight for each sample.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Loss(torch::Tensor mean) : value(std::move(mean)) {}

  // A sum over items, such as tokens, whose number varies between samples. `counts` names an
  // integer tensor in the batch that holds either each sample's item count or a mask of its items.
  // The trainer divides by the count over the whole global batch, so the mean is exact for any
  // number of ranks and any accumulation_steps.
  static Loss Sum(torch::Tensor sum, std::string counts) {
    Loss loss(std::move(sum));
    loss.counts = std::move(counts);
    return loss;
  }

  // A value that is averaged and logged like a loss, but contributes no gradient.
  static Loss LoggedOnly(Loss loss) {
    loss.logged_only = true;
    return loss;
  }

  torch::Tensor value;
  std::string counts;  // Empty for a mean over samples.
  bool logged_only = false;
};

using Losses = std::map<std::string, Loss>;

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOSS_H_
