// WorkloadDefinition, the static description of a workload: its name, configuration message,
// presets and metrics, and the factory that creates it. RunProgram takes one.
//
//   WorkloadDefinition definition = {.name = "spirals",
//                                    .config = SpiralsConfig::descriptor(),
//                                    .presets = {{"tiny", tiny_text_proto}},
//                                    .metrics = {"accuracy"},
//                                    .create = CreateWorkload<Spirals>};

#ifndef TRAINMARK_COMMON_TRAIN_DEFINITION_H_
#define TRAINMARK_COMMON_TRAIN_DEFINITION_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/flags.h"
#include "common/config/config.h"
#include "common/data/data_cache.h"
#include "common/formats/benchmark.h"
#include "common/formats/workload_description.h"
#include "common/logging/journal.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/parallel/memory_plan.h"
#include "common/train/context.h"
#include "google/protobuf/descriptor.h"

namespace trainmark {

class Workload;

// The direction in which a metric improves.
enum class Better { kHigher, kLower };

// Selects the metrics that get special treatment on the console and in the summary.
struct Reporting {
  // The metrics that the console shows during training. If the set is empty, the console shows all.
  std::set<std::string> headline = {};
  // The metrics whose best value, and the epoch in which it was reached, go into summary.json.
  std::map<std::string, Better> best = {};
};

// The MLPerf benchmarks that the workload implements, and the hyperparameters that it logs.
struct MlperfRecipe {
  // A run is eligible for the closed division only if it reproduces one of these.
  std::vector<Benchmark> benchmarks = {};
  // With several benchmarks, returns the index of the one that a configuration belongs to.
  std::function<int(const Config&)> choose = {};
  // Returns the hyperparameters under MLPerf's key names, for mllog.txt. `samples_per_pass` is as
  // in WorkloadContext.
  std::function<std::vector<MllogEvent>(const Config&, const Schedule&, int64_t samples_per_pass)>
      hyperparameters = {};
};

// Tells `bench --cost` how to shrink the model. The cost of the full-size model is extrapolated
// from the small one.
struct ScaledDownModel {
  // Overrides (key=value) that save memory without changing the cost of a step.
  std::vector<std::string> overrides = {};
  // The key that gives the number of identical blocks, or empty if there is none. `depth` is the
  // key's value in the full-size model.
  std::string depth_key = {};
  int64_t depth = 0;
  int64_t samples = 2;  // The smallest batch size from which the cost grows linearly.
  // Another key in which the cost is linear, such as the size of a vocabulary. It is measured at
  // `small_size` and twice that, and extrapolated to `size`.
  std::string size_key = {};
  int64_t size = 0;
  int64_t small_size = 0;
};

// Settings for the commands that measure the workload or the machine on generated input.
struct Measurement {
  AcceptanceLoad acceptance = {};
  // Returns the floating-point operations in one sample's forward and backward passes, for `bench`.
  std::function<double(const Config&)> flops_per_sample = {};
  std::function<ScaledDownModel(const Config&, int ranks)> scale_down = {};
  // Real input may use fast paths that generated input does not, such as an image decoder. To
  // qualify those paths, this returns a function that calls their FastPath::Qualify on synthetic
  // files. It may return null.
  std::function<std::function<void()>(const WorkloadContext&)> create_input_trial = {};
  // Returns overrides that shrink the model while its fast paths are compared with their
  // references, which may need more memory than the run has to spare. Every operator must keep its
  // shapes.
  std::function<std::vector<std::string>(const Config&)> shrink_for_trial = {};
  // For a workload whose samples are sequences of tokens, so that speed is also shown in tokens.
  std::function<int64_t(const Config&)> tokens_per_sample = {};
};

// A command that only this workload has. It runs in one process, without a model.
struct ExtraCommand {
  // If a shared command has the same name, this command runs in its place whenever one of the
  // `required` flags is given.
  std::string_view name;
  std::string_view help;
  // A flag with the name of a shared flag, such as "out", refers to that shared flag.
  std::vector<Flag> flags;
  std::string_view required;  // The names of the mandatory flags, separated by spaces.
  std::function<absl::Status(const Config&, const Flags&, Journal&)> run;
  std::string_view example = {};  // The words after the command's name, for its --help.
};

// Only `name`, `config`, `presets`, `metrics` and `create` are required.
struct WorkloadDefinition {
  std::string name;
  const google::protobuf::Descriptor* config;  // The message with the workload's own keys.
  std::map<std::string, std::string> presets;  // Text protos by name. One must be "tiny".
  // The metrics that a target may name. The first is the main metric.
  std::vector<std::string> metrics;
  // Checks constraints that the bounds on single keys cannot express. It runs before any work is
  // done.
  std::function<absl::Status(const Config&)> validate = {};
  std::function<std::unique_ptr<Workload>(const WorkloadContext&)> create;

  // Returns key=value assignments that follow from the user's files, such as the number of classes
  // in --data. They are applied to a new run's preset, and the command line overrides them.
  std::function<absl::StatusOr<std::vector<std::string>>(const Config&, const Purpose&,
                                                         const DataCache&)>
      adapt = {};

  Reporting reporting = {};
  MlperfRecipe mlperf = {};
  Measurement measurement = {};
  std::vector<ExtraCommand> commands = {};
  // The entry that --weights takes from a PyTorch checkpoint with several models, such as "ema".
  std::string weights_entry = {};
  // Describes a model that uses ShardedWeights. With it, the workload takes `distributed.sharding`,
  // `plan` shows its memory, and a run that cannot fit is refused.
  std::function<ModelSize(const Config&, const PassShape&)> model_size = {};
  // An override that trades speed for memory, such as "model.recompute=true". A refusal may
  // suggest it.
  std::string saves_memory = {};
  // Whether the model follows WeightLayout::in_fp8. If not, precision=fp8 is refused.
  bool trains_in_fp8 = false;
  // Returns the built-in preset that suits --weights, for a command that has no --preset and does
  // not take its configuration from the weights. Without this function, that is "tiny".
  std::function<absl::StatusOr<std::string>(const Path& weights)> preset_for_weights = {};
};

// Returns the benchmark that `config` belongs to, or nullopt if MLPerf has none for the workload.
inline std::optional<Benchmark> BenchmarkOf(const WorkloadDefinition& workload,
                                            const Config& config) {
  const MlperfRecipe& mlperf = workload.mlperf;
  if (mlperf.benchmarks.empty()) return std::nullopt;
  return mlperf.benchmarks.at(mlperf.choose ? mlperf.choose(config) : 0);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_DEFINITION_H_
