// Detects non-finite model output during evaluation, for metrics that would not reveal it.

#ifndef TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_
#define TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_

#include "absl/status/status.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/watchdog/roll_call.h"
#include "common/logging/journal.h"
#include "torch/types.h"

namespace trainmark {

// Counts the evaluation batches in which the model's output was not finite. Such batches need not
// end a run: in fp16, healthy training can overflow while batch norm's running statistics lag
// behind the weights.
class OverflowCount {
 public:
  explicit OverflowCount(torch::Device device);

  // finite: one bool, true if all of the batch's output was finite. Does not wait for the device.
  void Add(const torch::Tensor& finite) { batches_ += ~finite; }

  // Collective. If any rank counted a batch, returns an error if `fatal`, and otherwise logs a
  // warning.
  absl::Status Report(bool fatal, Communicator& communicator, Journal& journal) const;

 private:
  torch::Tensor batches_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_
