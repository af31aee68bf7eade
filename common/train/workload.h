// What a workload supplies. The trainer and the commands know nothing else about it.

#ifndef TRAINMARK_COMMON_TRAIN_WORKLOAD_H_
#define TRAINMARK_COMMON_TRAIN_WORKLOAD_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/config/config.h"
#include "common/data/batch.h"
#include "common/data/data_cache.h"
#include "common/data/dataset.h"
#include "common/distributed/communicator.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/logging/mllog.h"
#include "common/logging/progress_line.h"
#include "common/lr/schedule.h"
#include "common/optim/optimizer.h"
#include "common/optim/step_state.h"
#include "common/train/run.pb.h"
#include "google/protobuf/descriptor.h"
#include "torch/nn/module.h"

namespace trainmark {

// Scalars on the device, each a mean over the samples. Their sum is what training lowers.
using Losses = std::map<std::string, torch::Tensor>;

// uint8 tensors on the host, each [height, width, 3].
using Pictures = std::map<std::string, torch::Tensor>;

// The slow part of an evaluation. It may run while training goes on, so it owns what it uses, and
// touches neither the model nor the other ranks. Once a stop is requested, its result is not used.
using Scoring = std::function<absl::StatusOr<Metrics>(const std::stop_token&)>;

// One pass over the validation split. The model is in evaluation mode, without gradients.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // Called equally often on every rank, so a batch may be empty.
  virtual void Add(const Batch& batch) = 0;
  // Collective. Returns the scores over all ranks, or gathers what the slow ones need.
  virtual absl::StatusOr<Metrics> Finish() = 0;

  // These two are called after Finish, on the leader. The slow scores join the others.
  virtual Scoring SlowScoring() { return nullptr; }
  virtual Pictures Illustrate() { return {}; }
};

enum class Splits { kTraining, kValidation, kBoth };

// Those that were asked for, neither of them empty.
struct Data {
  std::unique_ptr<Dataset> training;
  std::unique_ptr<Dataset> validation;
  // Whether opening them read samples, and not only names and sizes. MLPerf forbids that off the
  // clock.
  bool samples_were_read = false;
};

class Workload {
 public:
  virtual ~Workload() = default;

  // Builds a model so large that it may have to be refused. It comes before all that needs the
  // model, and `prepare` and `plan` leave it out.
  virtual absl::Status Allocate() { return absl::OkStatus(); }

  // On the device, and equal on all ranks except where it is sharded.
  virtual torch::nn::Module& model() = 0;
  // What --weights loads and `export` writes.
  virtual void AddWeights(State& state) { state.Add(model()); }

  // Called in place of loading --weights, when there are none and no checkpoint is resumed.
  virtual absl::Status LoadPretrained() { return absl::OkStatus(); }

  // Checks and prepares the user's data. This is off the clock, and may take long the first time.
  virtual absl::StatusOr<Data> OpenData(Splits splits) = 0;
  // Made-up input with the shapes of training, for warming up and for `bench`. If batches come
  // in several shapes, its Groups tell them apart, and each is warmed up.
  virtual std::unique_ptr<Dataset> GenerateData() const = 0;
  // Whether at every step the batches of all ranks have one shape. Then the hosts need not agree on
  // which graph to replay, and a short step is spared that round trip.
  virtual bool RanksHaveLikeBatches() const { return false; }

  virtual Optimizers CreateOptimizers() = 0;
  // Has the same names at every step. Never waits for the device.
  virtual Losses ComputeLosses(const Batch& batch, const StepState& step) = 0;
  // The names among those that are no loss: they are averaged and logged, but not lowered.
  virtual std::set<std::string> OnlyLogged() const { return {}; }
  // Floating-point operations of the model's forward and backward passes, for `bench`.
  virtual std::optional<double> FlopsPerSample() const { return std::nullopt; }

  virtual std::unique_ptr<Evaluator> CreateEvaluator() = 0;

  // One that adds scores which are too slow for the clock, or null. It serves `eval`, and runs once
  // when training has ended.
  virtual std::unique_ptr<Evaluator> CreateFinalEvaluator() { return nullptr; }

  // What `bench --inference` times. All ranks have batches of one size.
  virtual void RunModel(const Batch& batch) { CreateEvaluator()->Add(batch); }

  // If real input goes through fast paths that generated input does not, such as a decoder, this
  // returns what calls their FastPath::Qualify on made-up files. It is called several times.
  virtual std::function<void()> CreateInputTrial() const { return nullptr; }

  // Runs the model on the user's files, and hands over a record for each result.
  virtual absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) = 0;

  // For mllog.txt: the recipe under MLPerf's names, and the value of eval_accuracy.
  virtual std::vector<MllogEvent> Hyperparameters(const Schedule& /*schedule*/) const { return {}; }
  virtual Json Accuracy(const Metrics& metrics) const = 0;
  // How the data that was opened changes the benchmark's recipe. A run with any is not scored.
  virtual std::vector<std::string> Departures() const { return {}; }
};

// What is referred to outlives the workload.
struct WorkloadContext {
  std::string command() const { return config.Get<RunConfig>().run().command(); }

  const Config& config;
  uint64_t seed;
  torch::Device device;
  Path data;  // Empty without --data.
  Path cache;
  Path out;  // Empty without --out.
  int loader_threads;
  Communicator& communicator;
  Journal& journal;
  bool inference = false;  // --inference.
  // Empty before the run has begun, and for a command that has no run folder.
  std::function<Path()> run_folder = {};
  // The size of the batches that ComputeLosses gets.
  int64_t samples_per_pass = 0;
  // The `allow` keys. A run that resumes has all of them, since its input is what it began with.
  AllowConfig allow = {};
  // `cache`, for work that the ranks share in OpenData.
  std::function<DataCache()> data_cache = {};
};

// For WorkloadDefinition::create.
template <typename Kind>
std::unique_ptr<Workload> CreateWorkload(const WorkloadContext& context) {
  return std::make_unique<Kind>(context);
}

// The MLPerf benchmark that a run must reproduce to be scored.
struct Benchmark {
  std::string preset;
  int64_t training_samples;
  int64_t validation_samples;
  std::string name = {};  // Its submission_benchmark, if that is not the workload's name.
  // Those that its logs are checked against. The last is the default.
  std::vector<std::string> rulesets = {"3.1.0", "4.0.0"};
  std::vector<std::string> tunable =
      {};                   // Keys of the recipe that its closed division leaves free.
  int epoch_offset = 0;     // Added to the epoch_num of an evaluation.
  int first_epoch_num = 1;  // That of the first epoch_start.
  // If opening the data reads samples or annotations, a closed run does it after run_start.
  bool opens_data_on_clock = false;
  // How a configuration breaks the limits that the rules put on the keys which they leave free.
  std::function<std::vector<std::string>(const Config&)> broken_rules = {};
};

enum class Better { kHigher, kLower };

struct ScoredResults {
  Metrics metrics;
  int64_t samples;
};

// How `bench --cost` gets by without building a model at its full size.
struct Miniature {
  std::vector<std::string> overrides = {};  // They save memory, and leave a step's cost as it is.
  std::string depth_key = {};               // If set, the key that counts identical blocks,
  int64_t depth = 0;                        // and its real value.
  int64_t samples = 2;                      // The smallest batch from which the cost is linear.
};

struct WorkloadDefinition {
  std::optional<Benchmark> BenchmarkOf(const Config& run) const {
    return choose_benchmark ? choose_benchmark(run) : benchmark;
  }

  std::string name;  // Also the submission_benchmark of its logs.
  const google::protobuf::Descriptor* config;
  std::map<std::string, std::string> presets;  // Text protos by name. One is "tiny".
  std::vector<std::string> metrics;
  std::optional<Benchmark> benchmark;
  // If set, it checks what the bounds on single keys cannot, before any work is done.
  std::function<absl::Status(const Config&)> validate;
  std::function<std::unique_ptr<Workload>(const WorkloadContext&)> create;
  // In place of `benchmark`, if the configuration decides between several.
  std::function<Benchmark(const Config&)> choose_benchmark = {};
  // The metrics whose best values, with their epochs, go into the summary.
  std::map<std::string, Better> records = {};
  // The metrics that the console shows while training. Empty stands for all.
  std::set<std::string> headline = {};
  // For `eval --results`, if the workload has files of results.
  std::function<absl::StatusOr<ScoredResults>(const Path& results, const Path& annotations,
                                              Journal& journal)>
      score_results = {};
  // The entry that counts in a PyTorch checkpoint with several models, such as "ema".
  std::string weights_entry = {};
  // For a model that may not fit on the machine that works out its cost.
  std::function<Miniature(const Config&, int ranks)> miniature = {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_WORKLOAD_H_
