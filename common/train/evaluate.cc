#include "common/train/evaluate.h"

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/log/absl_check.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/optim/precision.h"
#include "common/train/workload.h"

namespace trainmark {

absl::StatusOr<Evaluation> Evaluate(Job& job, const Dataset& dataset) {
  Loader loader = job.LoadValidation(dataset);
  job.BroadcastBuffers();
  job.workload().model().eval();
  const absl::Cleanup back_to_training = [&] { job.workload().model().train(); };
  const torch::NoGradGuard no_grad;

  const std::unique_ptr<Evaluator> evaluator = job.workload().CreateEvaluator();
  const torch::Tensor samples = torch::zeros(1, torch::kLong);
  while (!loader.done()) {
    TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
    const Autocast autocast(job.precision(), job.device());
    evaluator->Add(batch.To(job.device()));
    samples.add_(batch.size());
  }
  job.communicator().Sum(samples);
  ABSL_CHECK_EQ(samples.item<int64_t>(), dataset.size());
  TM_ASSIGN_OR_RETURN(Metrics metrics, evaluator->Finish());
  return Evaluation{std::move(metrics), samples.item<int64_t>()};
}

}  // namespace trainmark
