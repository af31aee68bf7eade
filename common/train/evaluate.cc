#include "common/train/evaluate.h"

#include <memory>

#include "absl/log/absl_check.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/trace.h"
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
  const Autocast autocast(job.precision(), job.device());
  evaluator.Add(batch.To(job.device()));
}

}  // namespace

void WarmUpEvaluation(Job& job, int64_t samples) {
  const EvaluationMode mode(job);
  const std::unique_ptr<Evaluator> evaluator = job.workload().CreateEvaluator();
  const DistributedSampler order = job.ValidationOrder(samples);
  for (const int64_t step : {int64_t{0}, order.steps_per_epoch() - 1}) {
    Score(job, job.GenerateBatch(order.BatchAt(step).samples.size()), *evaluator);
  }
}

absl::StatusOr<Evaluation> Evaluate(Job& job, const Dataset& dataset) {
  const TraceRange range("evaluate");
  Loader loader = job.LoadValidation(dataset);
  const EvaluationMode mode(job);
  const std::unique_ptr<Evaluator> evaluator = job.workload().CreateEvaluator();
  const torch::Tensor samples = torch::zeros(1, torch::kLong);
  while (!loader.done()) {
    TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
    Score(job, batch, *evaluator);
    samples.add_(batch.size());
  }
  job.communicator().Sum(samples);
  ABSL_CHECK_EQ(samples.item<int64_t>(), dataset.size());
  TM_ASSIGN_OR_RETURN(Metrics metrics, evaluator->Finish());
  return Evaluation{std::move(metrics), samples.item<int64_t>()};
}

}  // namespace trainmark
