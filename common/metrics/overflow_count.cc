#include "common/metrics/overflow_count.h"

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace trainmark {

OverflowCount::OverflowCount(torch::Device device)
    : batches_(torch::zeros(1, torch::dtype(torch::kLong).device(device))) {}

absl::Status OverflowCount::Report(bool fatal, Communicator& communicator, Journal& journal) const {
  const torch::Tensor all = batches_.cpu().clone();
  communicator.Sum(all);
  const auto batches = all.item<int64_t>();
  if (batches == 0) return absl::OkStatus();
  const std::string finding =
      absl::StrCat("the model's output is not finite in ", batches,
                   " of the batches, which lowers the metrics; try precision=fp32");
  if (fatal) return absl::OutOfRangeError(finding);
  journal.Say("warning: " + finding);
  return absl::OkStatus();
}

}  // namespace trainmark
