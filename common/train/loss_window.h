#ifndef TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_
#define TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/train/workload.h"
#include "torch/types.h"

namespace trainmark {

// Keeps the losses of recent steps on the device, so that they cost one wait for each report. Its
// methods are collective.
class LossWindow {
 public:
  LossWindow(std::set<std::string> only_logged, Communicator& communicator)
      : only_logged_(std::move(only_logged)), communicator_(communicator) {}

  // Fails if the names differ between ranks or from the step before.
  absl::Status Add(const Losses& losses);

  // Returns the mean of each value over ranks and steps, adds each step to `meters`, and starts
  // again. Several losses are joined by their sum, "total_loss". Fails on every rank if a loss was
  // not finite, naming the first such step. `last_step` is that of the last Add.
  absl::StatusOr<Metrics> Drain(int64_t last_step, Meters& meters);

 private:
  const std::set<std::string> only_logged_;
  Communicator& communicator_;
  std::vector<std::string> names_;
  std::vector<torch::Tensor> values_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOSS_WINDOW_H_
