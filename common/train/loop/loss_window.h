#ifndef TRAINMARK_COMMON_TRAIN_LOOP_LOSS_WINDOW_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_LOSS_WINDOW_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/train/workload.h"
#include "torch/types.h"

namespace trainmark {

// Keeps the losses of recent steps on the device, so that the host waits for the device once per
// report and not once per step. All methods are collective.
class LossWindow {
 public:
  explicit LossWindow(Communicator& communicator) : communicator_(communicator) {}

  // Adds one step's losses. Fails if their names differ between ranks or from the previous step.
  absl::Status Add(const Losses& losses);

  // Returns the mean of each loss over ranks and steps, adds each step's values to `meters`, and
  // empties the window. If there are several losses, their sum is included as "total_loss". Fails
  // on every rank if a loss was not finite, and names the first such step. `last_step` is the step
  // of the latest Add.
  absl::StatusOr<Metrics> Drain(int64_t last_step, Meters& meters);

 private:
  std::set<std::string> only_logged_;
  Communicator& communicator_;
  std::vector<std::string> names_;
  std::vector<torch::Tensor> values_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_LOSS_WINDOW_H_
