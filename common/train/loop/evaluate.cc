#include "common/train/loop/evaluate.h"

#include <chrono>
#include <memory>

#include "absl/log/absl_check.h"
#include "common/base/exceptions.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/precision.h"
#include "common/device/trace.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/formats/json.h"
#include "common/samplers/distributed_sampler.h"
#include "common/train/evaluator.h"
#include "common/train/loop/batches.h"
#include "common/train/workload.h"

namespace trainmark {

namespace {

// Broadcasts rank 0's buffers, and keeps the model in evaluation mode without gradients until the
// end of the scope.
class EvaluationMode {
 public:
  EvaluationMode(torch::nn::Module& model, Communicator& communicator) : model_(model) {
    for (const torch::Tensor& buffer : model_.buffers()) communicator.Broadcast(buffer);
    model_.eval();
  }
  EvaluationMode(const EvaluationMode&) = delete;
  EvaluationMode& operator=(const EvaluationMode&) = delete;
  ~EvaluationMode() { model_.train(); }

 private:
  torch::nn::Module& model_;
  const torch::NoGradGuard no_grad_;
};

void AddBatch(const Runtime& runtime, const Batch& batch, Evaluator& evaluator) {
  const Activity::Span span(runtime.communicator.activity(), "evaluating", Activity::kBrief);
  const Autocast autocast(runtime.precision, runtime.device);
  evaluator.Add(batch.To(runtime.device));
}

}  // namespace

void WarmUpEvaluation(const Runtime& runtime, Workload& workload, int64_t samples) {
  const EvaluationMode mode(workload.model(), runtime.communicator);
  const std::unique_ptr<Evaluator> evaluator = workload.CreateEvaluator();
  const DistributedSampler order = ValidationOrder(runtime, samples);
  for (const int64_t step : {int64_t{0}, order.steps_per_epoch() - 1}) {
    for (const Batch& batch :
         GenerateEachShape(workload, runtime.device, order.BatchAt(step).samples.size())) {
      AddBatch(runtime, batch, *evaluator);
    }
  }
}

PendingEvaluation::PendingEvaluation(Evaluation evaluation, DeferredMetrics deferred)
    : evaluation_(std::move(evaluation)) {
  if (!deferred) return;
  std::packaged_task<absl::StatusOr<Metrics>(std::stop_token)> task(
      [deferred = std::move(deferred)](const std::stop_token& stop) {
        return CatchExceptions([&] { return deferred(stop); });
      });
  deferred_metrics_ = task.get_future();
  metrics_thread_ = std::jthread(std::move(task));
}

bool PendingEvaluation::busy(std::chrono::milliseconds timeout) const {
  return deferred_metrics_.valid() &&
         deferred_metrics_.wait_for(timeout) != std::future_status::ready;
}

absl::StatusOr<Evaluation> PendingEvaluation::Collect(Communicator& communicator) {
  const auto pack = [&]() -> absl::StatusOr<std::string> {
    TM_ASSIGN_OR_RETURN(Metrics metrics,
                        deferred_metrics_.valid() ? deferred_metrics_.get() : Metrics());
    metrics.merge(evaluation_.metrics);
    std::string bytes;
    Json::to_cbor(metrics, bytes);  // Unlike JSON text, CBOR keeps infinities and NaN.
    return bytes;
  };
  TM_ASSIGN_OR_RETURN(const std::string bytes, communicator.ShareFromLeader(pack()));
  evaluation_.metrics = Json::from_cbor(bytes).get<Metrics>();
  return std::move(evaluation_);
}

absl::StatusOr<std::unique_ptr<PendingEvaluation>> RunInference(
    const Runtime& runtime, Workload& workload, const Dataset& dataset, int64_t step,
    absl::FunctionRef<absl::StatusOr<bool>(double share_done)> should_continue,
    std::unique_ptr<Evaluator> evaluator) {
  const TraceRange range("evaluate");
  const Activity::Span span(runtime.communicator.activity(), "evaluating", Activity::kOpenEnded);
  const auto start = std::chrono::steady_clock::now();
  Loader loader = LoadValidation(runtime, dataset);
  const EvaluationMode mode(workload.model(), runtime.communicator);
  if (!evaluator) evaluator = workload.CreateEvaluator();
  const torch::Tensor samples = torch::zeros(1, torch::kLong);
  const int64_t batches = ValidationOrder(runtime, dataset.size()).steps_per_epoch();
  for (int64_t done = 0; done < batches; ++done) {
    TM_ASSIGN_OR_RETURN(const bool wanted, should_continue(1.0 * done / batches));
    if (!wanted) return nullptr;
    TM_ASSIGN_OR_RETURN(const Batch batch, NextBatch(runtime, loader));
    AddBatch(runtime, batch, *evaluator);
    samples.add_(batch.size());
  }
  runtime.communicator.Sum(samples);
  Evaluation evaluation = {.step = step, .samples = samples.item<int64_t>()};
  ABSL_CHECK_EQ(evaluation.samples, dataset.size());

  TM_ASSIGN_OR_RETURN(evaluation.metrics, evaluator->Finish());
  evaluation.inference_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const bool leader = runtime.communicator.is_leader();
  if (leader) evaluation.pictures = evaluator->ExamplePictures();
  return std::make_unique<PendingEvaluation>(std::move(evaluation),
                                             leader ? evaluator->DeferMetrics() : nullptr);
}

absl::StatusOr<Evaluation> Evaluate(const Runtime& runtime, Workload& workload,
                                    const Dataset& dataset) {
  std::unique_ptr<Evaluator> evaluator = workload.CreateEvaluator();
  evaluator->IncludeFinalMetrics();
  TM_ASSIGN_OR_RETURN(const std::unique_ptr<PendingEvaluation> pending,
                      RunInference(
                          runtime, workload, dataset, /*step=*/0,
                          [](double /*share_done*/) { return true; }, std::move(evaluator)));
  TM_RETURN_IF_ERROR(RunWithKeepAlive(*runtime.side_communicator, [&] {
    while (pending->busy(std::chrono::hours(1))) continue;
    return absl::OkStatus();
  }));
  return pending->Collect(runtime.communicator);
}

}  // namespace trainmark
