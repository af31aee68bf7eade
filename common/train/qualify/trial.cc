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
#include "common/distributed/rendezvous.h"
#include "common/nn/initialize.h"
#include "common/optim/precision.h"
#include "common/train/connect.h"
#include "common/train/job.h"
#include "common/train/presets.h"
#include "common/train/qualify/call_check.h"
#include "common/train/qualify/step_check.h"
#include "common/train/training_step.h"

namespace trainmark::qualify {
namespace {

constexpr int kTrialSteps = 3;  // For each shape of batch.

// A layer that starts at zero would hide all that comes before it.
void FillZeroWeights(const Job& job) {
  for (const auto& parameter : job.workload().model().named_parameters()) {
    if (parameter->any().item<bool>()) continue;
    FillNormal(*parameter, 0.02, job.config().run().seed(), parameter.key());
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
  Trial(Job& job, const TrialOrders& orders)
      : job_(job),
        orders_(orders),
        // A step among ranks takes as long as the last of them needs to reach it.
        judges_speed_(job.device().is_cuda() && !job.config().deterministic() &&
                      orders.store_port == 0) {}

  absl::Status Run() {
    Names paths = orders_.paths;
    const bool wants_graph = std::erase(paths, kGraph.name()) > 0;
    UseOnly(orders_.only_graph ? paths : Names());
    FillZeroWeights(job_);
    if (orders_.trains) TM_RETURN_IF_ERROR(PrepareToTrain());
    if (!orders_.only_graph) paths = CheckCalls(paths);
    if (orders_.trains) {
      StepCheck check(job_, *step_, batches_);
      const std::optional<std::string> evidence =
          orders_.only_graph ? std::nullopt : CheckSteps(check, paths);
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
    step_.emplace(job_);
    TM_RETURN_IF_ERROR(step_->Validate());
    LowerLossScale(*step_);
    // What is left for the warm-up to refuse is a batch that does not fit.
    if (const absl::Status status = step_->WarmUp(); !status.ok()) {
      return absl::ResourceExhaustedError(status.message());
    }
    const int64_t size = orders_.samples * job_.config().accumulation_steps();
    const std::vector<int> groups = job_.workload().GenerateData()->Groups();
    shapes_ = std::max<int>(1, std::set(groups.begin(), groups.end()).size());
    for (int i = 0; i < kTrialSteps * shapes_; ++i) {
      batches_.push_back(job_.GenerateBatch(size, /*number=*/i));
    }
    return absl::OkStatus();
  }

  Names CheckCalls(const Names& paths) {
    ReportStage("comparing each call with its reference");
    CallCheck check(paths, job_.device());
    const std::function<void()> read_input = job_.workload().CreateInputTrial();
    for (int round = 0; round < kTrialSteps; ++round) {
      if (step_) step_->Run(batches_[round], round, TrialLearningRate(job_, round));
      if (!step_ || round + 1 == kTrialSteps) Evaluate();
      if (read_input) read_input();
      LoadBatches();
      check.EndRound();
    }
    return check.Finish(judges_speed_);
  }

  void Evaluate() {
    const Batch batch = job_.GenerateBatch(job_.config().evaluation().samples_per_rank());
    const torch::NoGradGuard no_grad;
    const Autocast autocast(job_.precision(), job_.device());
    job_.workload().model().eval();
    job_.workload().RunModel(batch);
    job_.workload().model().train();
  }

  void LoadBatches() {
    const std::unique_ptr<Dataset> data = job_.workload().GenerateData();
    kPrefetch.Qualify({}, [&](const Tensors& /*none*/) {
      Tensors loaded;
      for (Loader loader = job_.LoadTraining(*data, 0, 2); !loader.done();) {
        const Batch batch = loader.Next().value().To(job_.device());
        for (const auto& [name, tensor] : batch.tensors) loaded.push_back(tensor.clone());
      }
      return loaded;
    });
  }

  std::optional<std::string> CheckSteps(StepCheck& check, const Names& paths) {
    ReportStage("comparing whole steps");
    // No less than the rounding of bf16, and in any precision enough to tip some ties.
    const double noise = job_.precision() == Precision::bf16 ? 0x1p-8 : 0x1p-11;
    const StepRecords expected = check.Run(/*noise=*/0, ReportOtherWork);
    const StepRecords noisy = check.Run(noise, ReportOtherWork);
    UseOnly(paths);
    eager_ = check.Run(/*noise=*/0, [&] { ReportPathWork("", expected.least_seconds); });
    // The fault of a kernel shows at every step.
    return FindMismatch(*eager_, expected, noisy, {shapes_, kTrialSteps - 1});
  }

  // Adds the graph to `paths` if it passes. Its reference is the same step, run eagerly.
  absl::Status CheckGraph(StepCheck& check, Names& paths) {
    ReportStage(orders_.store_port != 0 ? "capturing the graph on all ranks"
                : orders_.only_graph    ? "capturing the graph at the whole batch"
                                        : "capturing the graph");
    UseOnly(paths);
    if (!eager_) eager_ = check.Run(/*noise=*/0, ReportOtherWork);
    const StepRecords again = check.Run(/*noise=*/0, ReportOtherWork);
    const double seconds = std::min(eager_->least_seconds, again.least_seconds);

    Names with_graph = paths;
    with_graph.emplace_back(kGraph.name());
    UseOnly(with_graph);
    // Capturing takes a few steps for each shape of batch.
    ReportPathWork(kGraph.name(), 3 * seconds);
    TM_RETURN_IF_ERROR(step_->WarmUp());
    const StepRecords replayed =
        check.Run(/*noise=*/0, [&] { ReportPathWork(kGraph.name(), seconds); });
    // A graph that reads stale memory may be right the first time.
    if (const auto evidence = FindMismatch(replayed, *eager_, again, {shapes_, /*steps=*/1})) {
      ReportRejection({kGraph.name(), "wrong", *evidence});
    } else if (judges_speed_ && IsClearlySlower(replayed.least_seconds, seconds)) {
      ReportRejection(Slower(kGraph.name(), replayed.least_seconds, seconds));
    } else if (step_->replays() == 0) {
      ReportRejection({kGraph.name(), "slower", "no batch had the shape of a capture"});
    } else {
      paths = with_graph;
    }
    return absl::OkStatus();
  }

  Job& job_;
  const TrialOrders& orders_;
  const bool judges_speed_;
  std::optional<TrainingStep> step_;
  int shapes_ = 1;
  std::vector<Batch> batches_;
  std::optional<StepRecords> eager_;  // With the paths that are left.
};

absl::StatusOr<std::unique_ptr<Communicator>> ConnectTrial(const TrialOrders& orders,
                                                           const DistributedConfig& distributed,
                                                           torch::Device device) {
  Meeting meeting = {.shard = {orders.rank, orders.ranks},
                     .local = {0, orders.ranks_on_host},
                     .ranks_on_cores = orders.ranks_on_cores,
                     .hosts = std::vector(orders.ranks, HostName()),
                     .address = orders.own_address,
                     .loopback = orders.loopback};
  if (orders.store_port == 0) return Communicator::WithoutPeers(meeting);
  meeting.store = JoinStore(orders.store_address, orders.store_port, Timeout(distributed));
  return Connect(meeting, device, distributed, /*watchdog=*/nullptr);
}

// The run's configuration with the batch and the paths of the trial. Two parts of a batch take
// every branch that more would.
absl::StatusOr<Config> ConfigOfTrial(const WorkloadDefinition& workload,
                                     const TrialOrders& orders) {
  TM_ASSIGN_OR_RETURN(Config config, ParsePreset(workload, orders.config, "the trial's orders"));
  RunConfig changes;
  const int64_t parts =
      orders.trains ? std::min<int64_t>(config.Get<RunConfig>().accumulation_steps(), 2) : 1;
  changes.set_accumulation_steps(parts);
  changes.set_global_batch_size(orders.samples * parts * orders.ranks);
  EvaluationConfig& evaluation = *changes.mutable_evaluation();
  evaluation.set_samples_per_rank(
      std::min(config.Get<RunConfig>().evaluation().samples_per_rank(), orders.samples));
  changes.mutable_fast_paths()->mutable_qualified()->Assign(orders.paths.begin(),
                                                            orders.paths.end());
  config.Merge(changes);
  return config;
}

}  // namespace

void CarryOutTrial(const WorkloadDefinition& workload, const TrialOrders& orders) {
  // These outlive the report of an error, since after one on a GPU their destructors may abort.
  std::unique_ptr<Communicator> communicator;
  std::optional<Config> config;
  const Arguments arguments = {.inference = !orders.trains};
  Journal silent(nullptr);
  std::optional<Job> job;
  std::optional<Trial> trial;
  const absl::Status status = CatchExceptions([&]() -> absl::Status {
    TM_ASSIGN_OR_RETURN(Config parsed, ConfigOfTrial(workload, orders));
    config.emplace(std::move(parsed));
    const torch::Device device(orders.device);
    MakeCurrent(device);
    TM_ASSIGN_OR_RETURN(communicator,
                        ConnectTrial(orders, config->Get<RunConfig>().distributed(), device));
    communicator->UseDevice(device);
    job.emplace(Request{workload, arguments, *config, /*start_ms=*/0}, device, *communicator,
                silent);
    TM_RETURN_IF_ERROR(job->Allocate());
    return trial.emplace(*job, orders).Run();
  });
  if (!status.ok()) ReportError(status);
  // Tidying up would only keep the parent waiting, and NCCL's may wait for a rank that has failed.
  std::_Exit(0);
}

}  // namespace trainmark::qualify
