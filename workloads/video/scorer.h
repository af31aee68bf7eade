#ifndef TRAINMARK_WORKLOADS_VIDEO_SCORER_H_
#define TRAINMARK_WORKLOADS_VIDEO_SCORER_H_

#include <functional>
#include <optional>

#include "common/train/workload.h"
#include "workloads/video/forecaster.h"
#include "workloads/video/quality/appraisal.h"
#include "workloads/video/quality/plan.h"

namespace trainmark::video {

// Gives val_loss and val_loss_ratio, pictures of a few predictions and, if it is thorough, all that
// an Appraisal does.
class Scorer final : public Evaluator {
 public:
  // [2, goals]: the squared errors of the network, and of an untrained one, which puts out zeros.
  using Errors = std::function<torch::Tensor(const Batch&)>;

  // What predicts frames, which made-up input for timing goes without.
  struct Sampling {
    const QualityPlan& plan;
    Forecaster forecaster;
    bool thorough;
  };

  Scorer(Errors errors, std::optional<Sampling> sampling, const WorkloadContext& context);

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  Scoring SlowScoring() override { return appraisal_ ? appraisal_->SlowScoring() : nullptr; }
  Pictures Illustrate() override { return pictures_; }

 private:
  Errors errors_;
  std::optional<Sampling> sampling_;
  Communicator& communicator_;
  torch::Tensor total_;
  int64_t goals_ = 0;
  std::optional<Appraisal> appraisal_;
  Pictures pictures_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_SCORER_H_
