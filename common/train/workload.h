// Workload, the interface that every workload implements: a model, data, losses, optimizers and an
// evaluator. The trainer and the commands use a workload only through this interface and its
// WorkloadDefinition. examples/spirals is a complete example.

#ifndef TRAINMARK_COMMON_TRAIN_WORKLOAD_H_
#define TRAINMARK_COMMON_TRAIN_WORKLOAD_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/status.h"
#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/data/dataset.h"
#include "common/formats/json.h"
#include "common/optim/optimizer.h"
#include "common/optim/step_state.h"
#include "common/parallel/sharded_weights.h"
#include "common/train/context.h"
#include "common/train/definition.h"
#include "common/train/evaluator.h"
#include "common/train/loss.h"
#include "torch/nn/module.h"

namespace trainmark {

enum class Splits { kTraining, kValidation, kBoth };

// The splits that were requested from OpenData. A requested split is never empty.
struct Data {
  std::unique_ptr<Dataset> training;
  std::unique_ptr<Dataset> validation;
  // Whether opening the splits read the contents of samples, and not only file names and sizes.
  // MLPerf forbids reading samples before the clock starts.
  bool samples_were_read = false;
  // One sentence for each way in which this data departs from the benchmark's recipe. Any deviation
  // makes the run ineligible.
  std::vector<std::string> recipe_deviations = {};

  // If training samples differ in length, their mean size without padding. Speed is then reported
  // by it, and not by the WorkloadDefinition's Measurement.
  struct SampleSize {
    double tokens;
    double flops;
  };
  std::optional<SampleSize> mean_sample = {};
};

class Workload {
 public:
  virtual ~Workload() = default;

  // The model is on the device. Its weights are equal on all ranks, except for sharded weights.
  virtual torch::nn::Module& model() = 0;

  // Validates and prepares the user's data, which may take long the first time. It runs before the
  // clock starts, unless the benchmark's rules put it on the clock.
  virtual absl::StatusOr<Data> OpenData(Splits splits) = 0;

  // Returns synthetic data with the shapes of the training data, for the warm-up and for `bench`.
  // If batches come in several shapes, Dataset::Groups must tell them apart, so that each is warmed
  // up.
  virtual std::unique_ptr<Dataset> GenerateData() const = 0;

  virtual Optimizers CreateOptimizers() = 0;

  // The forward pass for one micro-batch, which is on the device. It runs under autocast. It must
  // return the same names at every step, and must never wait for the device.
  virtual Losses ComputeLosses(const Batch& batch, const StepState& step) = 0;

  virtual std::unique_ptr<Evaluator> CreateEvaluator() = 0;

  // The remaining methods are optional.

  // Builds the model, for a workload whose model may be too large for the machine and must then be
  // refused. It is called before anything that needs the model. `prepare` and `plan` skip it.
  virtual absl::Status Allocate() { return absl::OkStatus(); }

  // Returns the weights that ComputeLosses runs its blocks through, if the model has any. It is
  // called after CreateOptimizers. See also WorkloadDefinition::model_size.
  virtual ShardedWeights* sharded_weights() const { return nullptr; }

  // Adds to `state` the tensors that --weights loads and `export` writes.
  virtual void AddWeights(State& state) { state.Add(model()); }

  // Collective. Loads the weights that never change and that AddWeights leaves out, such as the
  // base of an adapter. It is called after Allocate, also when a run resumes. Returns where they
  // came from, so that --weights which name the same are not loaded again.
  virtual absl::StatusOr<Path> LoadFrozenWeights() { return Path(); }

  // Returns small files that `train` keeps in its run folder, by their paths within it, such as a
  // tokenizer that the weights cannot be used without. It is not called when a run resumes.
  virtual absl::StatusOr<std::map<Path, std::string>> FilesToKeep() const {
    return std::map<Path, std::string>();
  }

  // Loads pretrained weights. It is called when no --weights were given and no checkpoint is
  // resumed.
  virtual absl::Status LoadPretrained() { return absl::OkStatus(); }

  // Runs the model on the user's files, and calls `emit` with a JSON record for each result.
  virtual absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> /*emit*/) {
    return BadInput("this workload has no predictions");
  }

  // Returns the value of eval_accuracy in mllog.txt. Null selects the first metric of the
  // WorkloadDefinition.
  virtual Json Accuracy(const Metrics& /*metrics*/) const { return nullptr; }
};

// A factory for WorkloadDefinition::create.
template <typename Kind>
std::unique_ptr<Workload> CreateWorkload(const WorkloadContext& context) {
  return std::make_unique<Kind>(context);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_WORKLOAD_H_
