#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_EVALUATOR_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_EVALUATOR_H_

#include <functional>
#include <optional>

#include "common/logging/journal.h"
#include "common/train/evaluator.h"
#include "common/train/workload.h"
#include "workloads/video/eval/quality_plan.h"
#include "workloads/video/eval/sample_quality.h"
#include "workloads/video/model/forecaster.h"

namespace trainmark::video {

// Computes val_loss and val_loss_ratio, and draws a few predictions. After IncludeFinalMetrics, it
// also computes the slower metrics of SampleQuality.
class VideoEvaluator final : public Evaluator {
 public:
  // Returns [2, goals]: each goal's mean squared error for the network, and for an untrained
  // network, which outputs zeros.
  using Errors = std::function<torch::Tensor(const Batch&)>;

  // What is needed to sample frames. It is absent when timing on synthetic input.
  struct Sampling {
    const QualityPlan& plan;
    Forecaster forecaster;
  };

  VideoEvaluator(Errors errors, std::optional<Sampling> sampling, const WorkloadContext& context);

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  bool IncludeFinalMetrics() override;
  DeferredMetrics DeferMetrics() override { return quality_ ? quality_->DeferMetrics() : nullptr; }
  Pictures ExamplePictures() override { return pictures_; }

 private:
  Errors errors_;
  std::optional<Sampling> sampling_;
  Communicator& communicator_;
  Journal& journal_;
  torch::Tensor total_;
  int64_t goals_ = 0;
  std::optional<SampleQuality> quality_;
  Pictures pictures_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_EVALUATOR_H_
