#ifndef TRAINMARK_WORKLOADS_VIDEO_QUALITY_APPRAISAL_H_
#define TRAINMARK_WORKLOADS_VIDEO_QUALITY_APPRAISAL_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/data/batch.h"
#include "common/logging/meter.h"
#include "common/train/workload.h"
#include "workloads/video/forecaster.h"
#include "workloads/video/quality/frechet.h"
#include "workloads/video/quality/plan.h"

namespace trainmark::video {

// Of a batch of validation windows.
Outlook OutlookOf(const Batch& batch);

// Scores sampled frames against the true ones, at each horizon over the windows that reach it. What
// it refers to outlives it, and the journal also its SlowScoring.
class Appraisal {
 public:
  Appraisal(const QualityPlan& plan, const Forecaster& forecaster, Communicator& communicator,
            Journal& journal)
      : plan_(plan), forecaster_(forecaster), communicator_(communicator), journal_(journal) {}

  // These are as an Evaluator's, but a batch is not empty.
  void Add(const Batch& batch);
  Metrics Finish();
  Scoring SlowScoring() const;

 private:
  // The names of a Fréchet distance, and of the two sets of features that it compares.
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
  void Compare(const Distance& distance, const FeatureNetwork& network);

  const QualityPlan& plan_;
  Forecaster forecaster_;
  Communicator& communicator_;
  Journal& journal_;
  Meters psnr_;
  std::map<int64_t, int64_t> windows_;  // By offset, how many reach it.
  std::map<std::string, FeatureMoments> moments_;
  std::vector<Distance> distances_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_QUALITY_APPRAISAL_H_
