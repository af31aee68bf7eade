#ifndef TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_
#define TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "common/logging/progress_line.h"
#include "common/train/workload.h"

namespace trainmark {

// Keeps the losses of recent steps on the device, so that they cost one wait for each report.
class LossWindow {
 public:
  void Add(const Losses& losses);

  // Collective. Returns the mean of each loss over ranks and steps, and starts again. Fails on
  // every rank if one was not finite, naming the first such step. `last_step` is that of the last
  // Add.
  absl::StatusOr<Metrics> Drain(int64_t last_step, Communicator& communicator);

 private:
  std::vector<std::string> names_;
  std::vector<torch::Tensor> values_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_
