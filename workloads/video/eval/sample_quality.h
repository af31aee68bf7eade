// Measures sampled frames against the true ones, by PSNR, FID and FVD. README.md lists the metrics.

#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_SAMPLE_QUALITY_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_SAMPLE_QUALITY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/data/batch.h"
#include "common/logging/meter.h"
#include "common/train/evaluator.h"
#include "common/train/workload.h"
#include "workloads/video/eval/frechet.h"
#include "workloads/video/eval/quality_plan.h"
#include "workloads/video/model/forecaster.h"

namespace trainmark::video {

// `batch` holds validation windows. See data/windows.h.
RolloutState InitialRolloutState(const Batch& batch);

// The metrics at each horizon cover the windows whose clips reach that far. The constructor's
// arguments must outlive this object, and `journal` must also outlive the result of DeferMetrics.
class SampleQuality {
 public:
  SampleQuality(const QualityPlan& plan, const Forecaster& forecaster, Communicator& communicator,
                Journal& journal)
      : plan_(plan), forecaster_(forecaster), communicator_(communicator), journal_(journal) {}

  // These work like the methods of Evaluator, except that a batch must not be empty.
  void Add(const Batch& batch);
  Metrics Finish();
  DeferredMetrics DeferMetrics() const;

 private:
  // A Fréchet distance to compute. Both fields are keys of moments_. `metric` names the predicted
  // features and also the result, and `truth` names the true features.
  struct Distance {
    std::string metric;
    std::string truth;
  };

  torch::Tensor Truth(const Batch& batch, const torch::Tensor& rows, int64_t offset) const;
  void AddJumps(const Batch& batch, int64_t offset);
  void AddRollouts(const Batch& batch);
  void AddPsnr(const std::string& metric, const torch::Tensor& frames, const torch::Tensor& truth);
  void AddFeatures(const std::string& set, const std::optional<FeatureNetwork>& network,
                   const torch::Tensor& frames);
  FeatureMoments& MomentsOf(const std::string& set, const FeatureNetwork& network);
  void ScheduleDistance(const Distance& distance, const FeatureNetwork& network);

  const QualityPlan& plan_;
  Forecaster forecaster_;
  Communicator& communicator_;
  Journal& journal_;
  Meters psnr_;
  std::map<int64_t, int64_t> windows_;  // For each offset, the number of windows that reach it.
  std::map<std::string, FeatureMoments> moments_;
  std::vector<Distance> distances_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_SAMPLE_QUALITY_H_
