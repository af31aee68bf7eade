#include "common/metrics/overflow_count.h"

#include <cstdint>

#include "absl/strings/str_cat.h"

namespace trainmark {

OverflowCount::OverflowCount(torch::Device device)
    : batches_(torch::zeros(1, torch::dtype(torch::kLong).device(device))) {}

void OverflowCount::Warn(Communicator& communicator, Journal& journal) const {
  const torch::Tensor all = batches_.cpu().clone();
  communicator.Sum(all);
  if (const auto batches = all.item<int64_t>(); batches > 0) {
    journal.Say(absl::StrCat("warning: the model's output is not finite in ", batches,
                             " of the batches, which lowers the scores; try precision=fp32"));
  }
}

}  // namespace trainmark
