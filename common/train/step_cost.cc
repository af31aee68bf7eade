#include "common/train/step_cost.h"

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/device/cost_meter.h"
#include "common/device/stand_in.h"
#include "common/train/job.h"
#include "common/train/training_step.h"

namespace trainmark {
namespace {

// A key that the cost is linear in.
struct Axis {
  std::string key;
  int64_t low;
  int64_t high;
  int64_t real;
};

// Until the step is measured, this key holds the samples in one forward pass of one rank.
constexpr char kBatchKey[] = "global_batch_size";

class StepMeter {
 public:
  StepMeter(const WorkloadDefinition& workload, int ranks) : workload_(workload), ranks_(ranks) {}

  // Adds `weight` times the cost at the real values of `axes`.
  absl::Status Extrapolate(const Config& config, std::span<const Axis> axes, double weight) {
    if (axes.empty()) return Measure(config, weight);
    const auto at = [&](int64_t value, double share) {
      Config changed = config;
      TM_RETURN_IF_ERROR(changed.Override(absl::StrCat(axes[0].key, "=", value)));
      return Extrapolate(changed, axes.subspan(1), weight * share);
    };
    const auto& [key, low, high, real] = axes[0];
    if (real <= high) return at(real, 1);
    cost_.extrapolated = true;
    const double beyond = 1.0 * (real - low) / (high - low);
    TM_RETURN_IF_ERROR(at(low, 1 - beyond));
    return at(high, beyond);
  }

  const StepCost& cost() const { return cost_; }

 private:
  absl::Status Measure(Config config, double weight) {
    const auto run = config.Get<RunConfig>();
    const int64_t own_batch = run.global_batch_size() * run.accumulation_steps();
    TM_RETURN_IF_ERROR(config.Override(absl::StrCat(kBatchKey, "=", own_batch * ranks_)));
    const std::unique_ptr<Communicator> communicator =
        Communicator::WithoutPeers({.shard = {0, ranks_}});
    const Arguments arguments = {.command = "bench"};
    Journal silent(nullptr);
    absl::Status status;
    WithStandInDevice([&](torch::Device device) {
      Job job({workload_, arguments, config, /*start_ms=*/0}, device, *communicator, silent);
      status = job.Allocate();
      if (!status.ok()) return;
      TrainingStep step(job);
      status = step.Validate();
      if (!status.ok()) return;
      const Batch batch = job.GenerateEachShape(own_batch).front();
      cost_.table.Add(MeasureCost([&] { step.Run(batch, /*step=*/0, /*learning_rate=*/0); }),
                      weight);
      cost_.fast_paths = job.fast_paths();
      cost_.precision = Precision::Value_Name(job.precision());
    });
    return status;
  }

  const WorkloadDefinition& workload_;
  const int ranks_;
  StepCost cost_;
};

}  // namespace

absl::StatusOr<StepCost> MeasureStepCost(const WorkloadDefinition& workload, const Config& config,
                                         int ranks) {
  const auto run = config.Get<RunConfig>();
  Config small = config;
  RunConfig as_on_gpu;
  as_on_gpu.mutable_fast_paths()->set_emulate_gpu(true);
  if (run.kernels() == RunConfig::auto_) as_on_gpu.set_kernels(RunConfig::all);
  if (run.precision() == Precision::auto_) as_on_gpu.set_precision(Precision::bf16);
  as_on_gpu.mutable_run()->set_weights("");
  small.Merge(as_on_gpu);

  const Miniature miniature = workload.miniature ? workload.miniature(config, ranks) : Miniature();
  for (const std::string& assignment : miniature.overrides) {
    TM_RETURN_IF_ERROR(small.Override(assignment));
  }
  // A batch in one part is a special case, and so are the first block and a single sample.
  std::vector<Axis> axes = {{kBatchKey, miniature.samples, 2 * miniature.samples,
                             run.global_batch_size() / ranks / run.accumulation_steps()},
                            {"accumulation_steps", 2, 3, run.accumulation_steps()}};
  if (!miniature.depth_key.empty()) axes.push_back({miniature.depth_key, 1, 2, miniature.depth});

  StepMeter meter(workload, ranks);
  TM_RETURN_IF_ERROR(meter.Extrapolate(small, axes, /*weight=*/1));
  return meter.cost();
}

}  // namespace trainmark
