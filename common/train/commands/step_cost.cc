#include "common/train/commands/step_cost.h"

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/device/cost_meter.h"
#include "common/device/fast_path.h"
#include "common/device/stand_in.h"
#include "common/train/definition.h"
#include "common/train/loop/batches.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/job.h"
#include "common/train/run/runtime.h"
#include "common/train/run/sharding_choice.h"

namespace trainmark {
namespace {

// A key in which the cost is linear. The cost is measured at `low` and `high`, and extrapolated to
// `real`.
struct Axis {
  std::string key;
  int64_t low;
  int64_t high;
  int64_t real;
};

// While extrapolating, this key holds one rank's micro-batch size. StepMeter::Measure converts it
// back to the global batch size.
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
    const Arguments arguments = {.command = "bench",
                                 .purpose = {.computes_gradients = true, .only_measures = true}};
    Journal silent(nullptr);
    absl::Status status;
    WithStandInDevice([&](torch::Device device) {
      Job job({workload_, arguments, config, /*start_ms=*/0}, device, *communicator, silent);
      status = job.Allocate();
      if (!status.ok()) return;
      const Runtime& runtime = job.runtime();
      TrainingStep step(runtime, job.workload());
      status = step.Validate();
      if (!status.ok()) return;
      const Batch batch = GenerateEachShape(job.workload(), runtime.device, own_batch).front();
      cost_.table.Add(MeasureCost([&] { step.Run(batch, /*step=*/0, /*learning_rate=*/0); }),
                      weight);
      cost_.fast_paths = FastPathsInUse(runtime.device);
      cost_.precision = Precision::Value_Name(runtime.precision);
    });
    return status;
  }

  const WorkloadDefinition& workload_;
  const int ranks_;
  StepCost cost_;
};

// Returns the keys that fix the sharding at what the whole model would get, by default on H100s. If
// the batch is too large for any choice, the meter counts it without sharding.
RunConfig ShardingAtFullSize(const WorkloadDefinition& workload, Config config, int ranks) {
  if (!config.Get<RunConfig>().distributed().has_device_gigabytes()) {
    ABSL_CHECK_OK(config.Override("distributed.device_gigabytes=80"));
  }
  const Arguments arguments = {.nproc = ranks};
  const Request request = {workload, arguments, config, /*start_ms=*/0};
  const ShardingChoice plan = ChooseSharding(request, ImagineDevices(request, torch::kCPU));
  RunConfig keys;
  const bool is_open = config.Get<RunConfig>().distributed().sharding() == Sharding::auto_;
  keys.mutable_distributed()->set_sharding(is_open && !plan.fits() ? Sharding::none : plan.mode);
  keys.mutable_distributed()->set_sharding_group(plan.group_size);
  return keys;
}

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
  if (workload.model_size) small.Merge(ShardingAtFullSize(workload, small, ranks));

  const auto& scale_down = workload.measurement.scale_down;
  const ScaledDownModel scaled = scale_down ? scale_down(config, ranks) : ScaledDownModel();
  for (const std::string& assignment : scaled.overrides) {
    TM_RETURN_IF_ERROR(small.Override(assignment));
  }
  // A step without accumulation, the first block and a batch of one sample are special cases, so
  // the slope along each axis is measured beyond them.
  std::vector<Axis> axes = {{kBatchKey, scaled.samples, 2 * scaled.samples,
                             run.global_batch_size() / ranks / run.accumulation_steps()},
                            {"accumulation_steps", 2, 3, run.accumulation_steps()}};
  if (!scaled.depth_key.empty()) axes.push_back({scaled.depth_key, 1, 2, scaled.depth});

  if (!scaled.size_key.empty()) {
    axes.push_back({scaled.size_key, scaled.small_size, 2 * scaled.small_size, scaled.size});
  }
  StepMeter meter(workload, ranks);
  TM_RETURN_IF_ERROR(meter.Extrapolate(small, axes, /*weight=*/1));
  return meter.cost();
}

}  // namespace trainmark
