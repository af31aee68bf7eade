#include "common/train/qualify/trial.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/exceptions.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/device.h"
#include "common/device/graph.h"
#include "common/device/precision.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/nn/initialize.h"
#include "common/train/loop/batches.h"
#include "common/train/loop/training_step.h"
#include "common/train/qualify/call_check.h"
#include "common/train/qualify/step_check.h"
#include "common/train/run/connect.h"
#include "common/train/run/job.h"
#include "common/train/run/presets.h"
#include "common/train/run/runtime.h"

namespace trainmark::qualify {
namespace {

constexpr int kTrialSteps = 3;  // For each shape of batch.

// A zero-initialized layer would hide faults in all the layers before it.
void FillZeroWeights(const torch::nn::Module& model, uint64_t seed) {
  for (const auto& parameter : model.named_parameters()) {
    if (parameter->any().item<bool>()) continue;
    FillNormal(*parameter, 0.02, seed, parameter.key());
  }
}

// fp16 starts at a loss scale so high that the first steps overflow, and update nothing.
void LowerLossScale(const TrainingStep& step) {
  State state;
  step.AddState(state);
  const auto scale = state.tensors().find("loss_scaler/scale");
  if (scale != state.tensors().end()) scale->second.value.fill_(128);
}

class Trial {
 public:
  Trial(Job& job, const TrialSpec& spec)
      : job_(job),
        runtime_(job.runtime()),
        workload_(job.workload()),
        spec_(spec),
        // With several ranks, a step's time includes waiting for the slowest rank to reach it.
        judges_speed_(runtime_.device.is_cuda() && !runtime_.config.deterministic() &&
                      spec.store_port == 0) {}

  absl::Status Run() {
    PathNames paths = spec_.paths;
    const bool wants_graph = std::erase(paths, kGraph.name()) > 0;
    EnableOnlyPaths(spec_.only_graph ? paths : PathNames());
    FillZeroWeights(workload_.model(), runtime_.config.run().seed());
    if (spec_.trains) TM_RETURN_IF_ERROR(PrepareToTrain());
    if (!spec_.only_graph) paths = CheckCalls(paths);
    if (spec_.trains) {
      StepCheck check(runtime_, job_.weights(), *step_, batches_);
      const std::optional<std::string> evidence =
          spec_.only_graph ? std::nullopt : CheckSteps(check, paths);
      if (evidence) {
        ReportFailure({"", "wrong", *evidence});
        return absl::OkStatus();
      }
      if (wants_graph) TM_RETURN_IF_ERROR(CheckGraph(check, paths));
    }
    ReportPassed(paths);
    return absl::OkStatus();
  }

 private:
  absl::Status PrepareToTrain() {
    step_.emplace(runtime_, workload_);
    TM_RETURN_IF_ERROR(step_->Validate());
    LowerLossScale(*step_);
    // Validate has passed, so the warm-up can fail only because the batch does not fit in memory.
    if (const absl::Status status = step_->WarmUp(); !status.ok()) {
      return absl::ResourceExhaustedError(status.message());
    }
    const int64_t size = spec_.samples * runtime_.config.accumulation_steps();
    const std::vector<int> groups = workload_.GenerateData()->Groups();
    shapes_ = std::max<int>(1, std::set(groups.begin(), groups.end()).size());
    for (int i = 0; i < kTrialSteps * shapes_; ++i) {
      batches_.push_back(GenerateBatch(workload_, runtime_.device, size, /*number=*/i));
    }
    return absl::OkStatus();
  }

  PathNames CheckCalls(const PathNames& paths) {
    ReportStage("comparing each call with its reference");
    CallCheck check(paths, runtime_.device);
    const auto& create_trial = job_.request().definition.measurement.create_input_trial;
    const std::function<void()> read_input = create_trial ? create_trial(job_.context()) : nullptr;
    for (int round = 0; round < kTrialSteps; ++round) {
      if (step_) step_->Run(batches_[round], round, TrialLearningRate(runtime_, round));
      if (!step_ || round + 1 == kTrialSteps) Evaluate();
      if (read_input) read_input();
      LoadBatches();
      check.EndRound();
    }
    return check.Finish(judges_speed_);
  }

  void Evaluate() {
    const Batch batch =
        GenerateBatch(workload_, runtime_.device, runtime_.config.evaluation().samples_per_rank());
    const torch::NoGradGuard no_grad;
    const Autocast autocast(runtime_.precision, runtime_.device);
    workload_.model().eval();
    workload_.CreateEvaluator()->RunModel(batch);
    workload_.model().train();
  }

  void LoadBatches() {
    const std::unique_ptr<Dataset> data = workload_.GenerateData();
    kPrefetch.Qualify({}, [&](const Tensors& /*none*/) {
      Tensors loaded;
      for (Loader loader = LoadTraining(runtime_, *data, 0, 2); !loader.done();) {
        const Batch batch = loader.Next().value().To(runtime_.device);
        for (const auto& [name, tensor] : batch.tensors) loaded.push_back(tensor.clone());
      }
      return loaded;
    });
  }

  std::optional<std::string> CheckSteps(StepCheck& check, const PathNames& paths) {
    ReportStage("comparing whole steps");
    // The noise is at least the rounding error of the precision, and large enough to flip some
    // ties.
    const double noise = ActivationType(runtime_.precision) == torch::kBFloat16 ? 0x1p-8 : 0x1p-11;
    const StepRecords expected = check.Run(/*noise=*/0, ReportOtherWork);
    const StepRecords noisy = check.Run(noise, ReportOtherWork);
    EnableOnlyPaths(paths);
    eager_ = check.Run(/*noise=*/0, [&] { ReportPathWork("", expected.min_seconds); });
    // A faulty kernel shows in every step, so all steps but one may differ.
    return FindMismatch(*eager_, expected, noisy, {shapes_, kTrialSteps - 1});
  }

  // Adds the graph to `paths` if it passes. Its reference is the same step, run eagerly.
  absl::Status CheckGraph(StepCheck& check, PathNames& paths) {
    ReportStage(spec_.store_port != 0 ? "capturing the graph on all ranks"
                : spec_.only_graph    ? "capturing the graph at the whole batch"
                                      : "capturing the graph");
    EnableOnlyPaths(paths);
    if (!eager_) eager_ = check.Run(/*noise=*/0, ReportOtherWork);
    const StepRecords again = check.Run(/*noise=*/0, ReportOtherWork);
    const double seconds = std::min(eager_->min_seconds, again.min_seconds);

    PathNames with_graph = paths;
    with_graph.emplace_back(kGraph.name());
    EnableOnlyPaths(with_graph);
    // Capturing takes a few steps for each shape of batch.
    ReportPathWork(kGraph.name(), 3 * seconds);
    TM_RETURN_IF_ERROR(step_->WarmUp());
    const StepRecords replayed =
        check.Run(/*noise=*/0, [&] { ReportPathWork(kGraph.name(), seconds); });
    // A graph that reads stale memory may be right the first time.
    if (const auto evidence = FindMismatch(replayed, *eager_, again, {shapes_, /*steps=*/1})) {
      ReportRejection({kGraph.name(), "wrong", *evidence});
    } else if (judges_speed_ && IsClearlySlower(replayed.min_seconds, seconds)) {
      ReportRejection(Slower(kGraph.name(), replayed.min_seconds, seconds));
    } else if (step_->replays() == 0) {
      ReportRejection({kGraph.name(), "slower", "no batch had the shape of a capture"});
    } else {
      paths = with_graph;
    }
    return absl::OkStatus();
  }

  Job& job_;
  const Runtime& runtime_;
  Workload& workload_;
  const TrialSpec& spec_;
  const bool judges_speed_;
  std::optional<TrainingStep> step_;
  int shapes_ = 1;
  std::vector<Batch> batches_;
  // The eager steps, taken with the paths that have not been rejected.
  std::optional<StepRecords> eager_;
};

absl::StatusOr<std::unique_ptr<Communicator>> ConnectTrial(const TrialSpec& spec,
                                                           const DistributedConfig& distributed,
                                                           torch::Device device) {
  Rendezvous rendezvous = {.shard = {spec.rank, spec.ranks},
                           .local = {spec.rank % spec.ranks_on_host, spec.ranks_on_host},
                           .ranks_on_cores = spec.ranks_on_cores,
                           .hosts = std::vector(spec.ranks, HostName()),
                           .address = spec.own_address,
                           .loopback = spec.loopback};
  if (spec.store_port == 0) return Communicator::WithoutPeers(rendezvous);
  rendezvous.store = JoinStore(spec.store_address, spec.store_port, Timeout(distributed));
  return Connect(rendezvous, device, distributed, /*watchdog=*/nullptr);
}

// Returns the run's configuration with the trial's batch size and fast paths. Two micro-batches are
// enough to take every branch of gradient accumulation.
absl::StatusOr<Config> ConfigOfTrial(const WorkloadDefinition& workload, const TrialSpec& spec) {
  TM_ASSIGN_OR_RETURN(Config config,
                      ParsePreset(workload, spec.config, "the trial's specification"));
  RunConfig changes;
  const int64_t parts =
      spec.trains ? std::min<int64_t>(config.Get<RunConfig>().accumulation_steps(), 2) : 1;
  changes.set_accumulation_steps(parts);
  changes.set_global_batch_size(spec.samples * parts * spec.ranks);
  EvaluationConfig& evaluation = *changes.mutable_evaluation();
  evaluation.set_samples_per_rank(
      std::min(config.Get<RunConfig>().evaluation().samples_per_rank(), spec.samples));
  changes.mutable_fast_paths()->mutable_qualified()->Assign(spec.paths.begin(), spec.paths.end());
  config.Merge(changes);
  if (const auto& shrink = workload.measurement.shrink_for_trial; shrink && !spec.only_graph) {
    for (const std::string& assignment : shrink(config)) {
      TM_RETURN_IF_ERROR(config.Override(assignment));
    }
  }
  return config;
}

}  // namespace

void TrialMain(const WorkloadDefinition& workload, const TrialSpec& spec) {
  // These objects must outlive the report of an error, since their destructors may abort after a
  // GPU error.
  std::unique_ptr<Communicator> communicator;
  std::optional<Config> config;
  const Arguments arguments = {
      .purpose = {.computes_gradients = spec.trains, .only_measures = true}};
  Journal silent(nullptr);
  std::optional<Job> job;
  std::optional<Trial> trial;
  const absl::Status status = CatchExceptions([&]() -> absl::Status {
    TM_ASSIGN_OR_RETURN(Config parsed, ConfigOfTrial(workload, spec));
    config.emplace(std::move(parsed));
    const torch::Device device(spec.device);
    MakeCurrent(device);
    TM_ASSIGN_OR_RETURN(communicator,
                        ConnectTrial(spec, config->Get<RunConfig>().distributed(), device));
    communicator->UseDevice(device);
    job.emplace(Request{workload, arguments, *config, /*start_ms=*/0}, device, *communicator,
                silent);
    TM_RETURN_IF_ERROR(job->Allocate());
    return trial.emplace(*job, spec).Run();
  });
  if (!status.ok()) ReportError(status);
  // Skip the destructors. They would only delay the parent, and NCCL's may wait for a failed rank.
  std::_Exit(0);
}

}  // namespace trainmark::qualify
