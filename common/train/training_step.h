#ifndef TRAINMARK_COMMON_TRAIN_TRAINING_STEP_H_
#define TRAINMARK_COMMON_TRAIN_TRAINING_STEP_H_

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/device/fast_path.h"
#include "common/distributed/activity.h"
#include "common/distributed/gradient_reducer.h"
#include "common/optim/loss_scaler.h"
#include "common/optim/optimizer.h"
#include "common/optim/step_state.h"
#include "common/train/captured_step.h"
#include "common/train/job.h"
#include "common/train/workload.h"

namespace trainmark {

// One update of the weights: forward and backward in the run's precision for each part of the
// batch, the sum over ranks, clipping, and the optimizers. All its methods are collective.
class TrainingStep {
 public:
  explicit TrainingStep(Job& job);

  // Bad input if an optimizer's configuration does not fit the model.
  absl::Status Validate() const;

  // `batch` is this rank's share, on the device. Returns its losses. Never waits for the device.
  Losses Run(const Batch& batch, int64_t step, double learning_rate, double warmup_left = 0);

  // The two halves of Run. The first sets the StepState, and the second is what a graph holds.
  void Prepare(int64_t step, double learning_rate, double warmup_left = 0);
  Losses RunEagerly(const Batch& batch);

  // Takes a step on made-up input that changes nothing, so that memory is mapped and algorithms are
  // chosen before the clock starts. A batch that would not fit in memory is refused first. With the
  // fast path `graph` it also captures the step, which Run then replays whenever the batches of all
  // ranks have that shape.
  absl::Status WarmUp();

  // How many steps Run has replayed.
  int64_t replays() const;

  // The replicated ones.
  const Tensors& parameters() const { return reducer_.parameters(); }

  // Those of the replicated parameters in one buffer, which each step fills anew.
  const torch::Tensor& gradients() const { return reducer_.flat(); }

  // That of the optimizers and the loss scale.
  void AddState(State& state) const;

  // Call it once that state or the weights have been overwritten. WarmUp does.
  void OnStateRestored();

 private:
  CapturedStep* AgreeOnCapture(const Batch& batch);
  Losses ComputeLosses(const Batch& batch);
  Losses ComputeGradients(const Batch& batch);
  void Update();
  Activity::Span Computing() const;
  absl::Status CheckMemory();

  Job& job_;
  StepState state_;
  double warmup_left_ = 0;  // As state_ has it.
  std::vector<std::unique_ptr<Optimizer>> optimizers_;
  GradientReducer reducer_;
  const std::set<std::string> only_logged_;
  std::optional<LossScaler> scaler_;
  std::list<CapturedStep> captured_;  // One for each shape of batch.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_TRAINING_STEP_H_
