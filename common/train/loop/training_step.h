// TrainingStep, which turns one batch into one update of the weights.
//
//   TrainingStep step(runtime, workload);
//   TM_RETURN_IF_ERROR(step.WarmUp());
//   const Losses losses = step.Run(batch, /*step=*/0, learning_rate);

#ifndef TRAINMARK_COMMON_TRAIN_LOOP_TRAINING_STEP_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_TRAINING_STEP_H_

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/data/dataset.h"
#include "common/device/fast_path.h"
#include "common/distributed/watchdog/activity.h"
#include "common/optim/loss_scaler.h"
#include "common/optim/optimizer.h"
#include "common/optim/step_state.h"
#include "common/parallel/gradient_reducer.h"
#include "common/train/loop/captured_step.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// A step runs forward and backward in the run's precision for each micro-batch, sums the
// gradients over the ranks, clips them, and applies the optimizers. All methods are collective.
class TrainingStep {
 public:
  // Creates the workload's optimizers. Both arguments must outlive the step.
  TrainingStep(const Runtime& runtime, Workload& workload);

  // Returns BadInput if an optimizer's configuration does not fit the model.
  absl::Status Validate() const;

  // Tells the step where its batches will come from. If that data set has fixed shapes, the ranks
  // need not agree at each step on which graph to replay.
  void ExpectBatchesOf(const Dataset& dataset) {
    shapes_are_fixed_ = dataset.HasFixedShapes();
    shapes_recur_ = dataset.HasRecurringShapes();
  }

  // Takes one step. `batch` is this rank's share of the global batch, on the device. Returns this
  // rank's losses, whose means over the ranks are the losses of the global batch. Never waits for
  // the device.
  Losses Run(const Batch& batch, int64_t step, double learning_rate, double warmup_left = 0);

  // The two halves of Run. Prepare sets the StepState, and RunEagerly is the part that a graph
  // captures.
  void Prepare(int64_t step, double learning_rate, double warmup_left = 0);
  Losses RunEagerly(const Batch& batch);

  // Takes a step on generated input without changing any state, so that memory is mapped and
  // algorithms are chosen before the clock starts. On a CPU it first refuses a batch that would not
  // fit in memory. With the fast path `graph` it also captures the step, which Run then replays
  // whenever the batches of all ranks have the captured shape.
  absl::Status WarmUp();

  // How many steps Run has replayed.
  int64_t replays() const;

  // The parameters that are replicated on all ranks.
  const Tensors& parameters() const { return reducer_.parameters(); }

  // The gradients of the replicated parameters, in one flat buffer that each step overwrites.
  const torch::Tensor& gradients() const { return reducer_.flat(); }

  // Adds the state of the optimizers and of the loss scaler to `state`.
  void AddState(State& state) const;

  // Must be called after the optimizers' state or the weights have been overwritten. WarmUp calls
  // it.
  void OnStateRestored();

 private:
  CapturedStep* AgreeOnCapture(const Batch& batch);
  Losses ComputeLosses(const Batch& batch);
  Losses ComputeGradients(const Batch& batch);
  torch::Tensor SumToMeanFactor(const torch::Tensor& counts) const;
  void Backward(const torch::Tensor& loss, bool is_last_pass);
  void Update();
  Activity::Span ComputeSpan() const;
  absl::Status CheckMemory();

  const Runtime& runtime_;
  Workload& workload_;
  StepState state_;
  double warmup_left_ = 0;  // The host's copy of state_.warmup_left.
  std::vector<std::unique_ptr<Optimizer>> optimizers_;
  GradientReducer reducer_;
  ShardedWeights* sharded_ = nullptr;  // Null unless the workload's weights are sharded.
  bool shapes_are_fixed_ = false;
  bool shapes_recur_ = true;
  std::optional<LossScaler> scaler_;
  std::list<CapturedStep> captured_;  // One for each shape of batch.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_TRAINING_STEP_H_
