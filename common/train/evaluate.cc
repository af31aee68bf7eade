#include "common/train/evaluate.h"

#include <chrono>
#include <memory>

#include "absl/log/absl_check.h"
#include "common/base/exceptions.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/trace.h"
#include "common/distributed/patience.h"
#include "common/formats/json.h"
#include "common/optim/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/train/workload.h"

namespace trainmark {

namespace {

// While it lives, the model is the leader's and in evaluation mode, without gradients.
class EvaluationMode {
 public:
  explicit EvaluationMode(Job& job) : model_(job.workload().model()) {
    job.BroadcastBuffers();
    model_.eval();
  }
  EvaluationMode(const EvaluationMode&) = delete;
  EvaluationMode& operator=(const EvaluationMode&) = delete;
  ~EvaluationMode() { model_.train(); }

 private:
  torch::nn::Module& model_;
  const torch::NoGradGuard no_grad_;
};

void Score(const Job& job, const Batch& batch, Evaluator& evaluator) {
  const Activity::Span span(job.communicator().activity(), "evaluating", Activity::kBrief);
  const Autocast autocast(job.precision(), job.device());
  evaluator.Add(batch.To(job.device()));
}

}  // namespace

void WarmUpEvaluation(Job& job, int64_t samples) {
  const EvaluationMode mode(job);
  const std::unique_ptr<Evaluator> evaluator = job.workload().CreateEvaluator();
  const DistributedSampler order = job.ValidationOrder(samples);
  for (const int64_t step : {int64_t{0}, order.steps_per_epoch() - 1}) {
    for (const Batch& batch : job.GenerateEachShape(order.BatchAt(step).samples.size())) {
      Score(job, batch, *evaluator);
    }
  }
}

PendingEvaluation::PendingEvaluation(Evaluation evaluation, Scoring scoring)
    : evaluation_(std::move(evaluation)) {
  if (!scoring) return;
  std::packaged_task<absl::StatusOr<Metrics>(std::stop_token)> task(
      [scoring = std::move(scoring)](const std::stop_token& stop) {
        return CatchExceptions([&] { return scoring(stop); });
      });
  scores_ = task.get_future();
  scorer_ = std::jthread(std::move(task));
}

bool PendingEvaluation::busy(std::chrono::milliseconds patience) const {
  return scores_.valid() && scores_.wait_for(patience) != std::future_status::ready;
}

absl::StatusOr<Evaluation> PendingEvaluation::Collect(Communicator& communicator) {
  const auto pack = [&]() -> absl::StatusOr<std::string> {
    TM_ASSIGN_OR_RETURN(Metrics metrics, scores_.valid() ? scores_.get() : Metrics());
    metrics.merge(evaluation_.metrics);
    std::string bytes;
    Json::to_cbor(metrics, bytes);  // Unlike JSON's text, it keeps infinities and NaN.
    return bytes;
  };
  TM_ASSIGN_OR_RETURN(const std::string bytes, communicator.ShareFromLeader(pack()));
  evaluation_.metrics = Json::from_cbor(bytes).get<Metrics>();
  return std::move(evaluation_);
}

absl::StatusOr<std::unique_ptr<PendingEvaluation>> Infer(
    Job& job, const Dataset& dataset, int64_t step,
    absl::FunctionRef<absl::StatusOr<bool>(double share_done)> go_on,
    std::unique_ptr<Evaluator> evaluator) {
  const TraceRange range("evaluate");
  const Activity::Span span(job.communicator().activity(), "evaluating", Activity::kOpenEnded);
  const auto start = std::chrono::steady_clock::now();
  Loader loader = job.LoadValidation(dataset);
  const EvaluationMode mode(job);
  if (!evaluator) evaluator = job.workload().CreateEvaluator();
  const torch::Tensor samples = torch::zeros(1, torch::kLong);
  const int64_t batches = job.ValidationOrder(dataset.size()).steps_per_epoch();
  for (int64_t done = 0; done < batches; ++done) {
    TM_ASSIGN_OR_RETURN(const bool wanted, go_on(1.0 * done / batches));
    if (!wanted) return nullptr;
    TM_ASSIGN_OR_RETURN(const Batch batch, job.NextBatch(loader));
    Score(job, batch, *evaluator);
    samples.add_(batch.size());
  }
  job.communicator().Sum(samples);
  Evaluation evaluation = {.step = step, .samples = samples.item<int64_t>()};
  ABSL_CHECK_EQ(evaluation.samples, dataset.size());

  TM_ASSIGN_OR_RETURN(evaluation.metrics, evaluator->Finish());
  evaluation.inference_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const bool leader = job.communicator().is_leader();
  if (leader) evaluation.pictures = evaluator->Illustrate();
  return std::make_unique<PendingEvaluation>(std::move(evaluation),
                                             leader ? evaluator->SlowScoring() : nullptr);
}

absl::StatusOr<Evaluation> Evaluate(Job& job, const Dataset& dataset) {
  TM_ASSIGN_OR_RETURN(const std::unique_ptr<PendingEvaluation> pending,
                      Infer(
                          job, dataset, /*step=*/0, [](double /*share_done*/) { return true; },
                          job.workload().CreateFinalEvaluator()));
  TM_RETURN_IF_ERROR(Patiently(job.side(), [&] {
    while (pending->busy(std::chrono::hours(1))) continue;
    return absl::OkStatus();
  }));
  return pending->Collect(job.communicator());
}

}  // namespace trainmark
