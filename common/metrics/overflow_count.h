#ifndef TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_
#define TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_

#include "absl/status/status.h"
#include "common/distributed/communicator.h"
#include "common/distributed/roll_call.h"
#include "common/logging/journal.h"
#include "torch/types.h"

namespace trainmark {

// The batches of an evaluation in which the model's output was not finite, for scores that would
// not show it. They need not end a run: in fp16, sound training can overflow while batch norm's
// statistics lag behind the weights.
class OverflowCount {
 public:
  explicit OverflowCount(torch::Device device);

  // finite: one bool. Does not wait for the device.
  void Add(const torch::Tensor& finite) { batches_ += ~finite; }

  // Collective. If any rank had such a batch, that is an error with `fatal`, and else a warning.
  absl::Status Report(bool fatal, Communicator& communicator, Journal& journal) const;

 private:
  torch::Tensor batches_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_OVERFLOW_COUNT_H_
