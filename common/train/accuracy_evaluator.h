// A ready-made Evaluator for a classifier whose only metric is top-1 accuracy.

#ifndef TRAINMARK_COMMON_TRAIN_ACCURACY_EVALUATOR_H_
#define TRAINMARK_COMMON_TRAIN_ACCURACY_EVALUATOR_H_

#include <functional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "common/metrics/top_k.h"
#include "common/train/context.h"
#include "common/train/evaluator.h"

namespace trainmark {

// Computes the metric "accuracy": the fraction of samples whose largest logit is at their label.
//
//   return std::make_unique<AccuracyEvaluator>(context, "label", [this](const Batch& batch) {
//     return Logits(batch["x"]);
//   });
class AccuracyEvaluator final : public Evaluator {
 public:
  // `labels` names the batch's int64 tensor [N], and `logits` returns [N, classes].
  AccuracyEvaluator(const WorkloadContext& context, std::string labels,
                    std::function<torch::Tensor(const Batch&)> logits)
      : communicator_(context.communicator),
        labels_(std::move(labels)),
        logits_(std::move(logits)),
        accuracy_({1}, context.device) {}

  void Add(const Batch& batch) override { accuracy_.Add(logits_(batch), batch[labels_]); }
  absl::StatusOr<Metrics> Finish() override {
    return Metrics{{"accuracy", accuracy_.Compute(communicator_)[0]}};
  }

 private:
  Communicator& communicator_;
  const std::string labels_;
  const std::function<torch::Tensor(const Batch&)> logits_;
  TopKAccuracy accuracy_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_ACCURACY_EVALUATOR_H_
