#ifndef TRAINMARK_WORKLOADS_MASKRCNN_SCORER_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_SCORER_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "common/metrics/overflow_count.h"
#include "common/train/workload.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/data/split.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

// Each rank writes its detections as COCO's results. The leader joins them, saves them in the run
// folder and scores that text, so the files always give the figures that were reported.
class Scorer final : public Evaluator {
 public:
  // Without a `split`, only Add may be called. The rest must outlive the scorer.
  Scorer(const MaskRcnn& model, Geometry geometry, const Labels& labels,
         std::shared_ptr<const Split> split, const WorkloadContext& context)
      : model_(model),
        geometry_(geometry),
        labels_(labels),
        split_(std::move(split)),
        context_(context),
        overflows_(context.device) {}

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  Scoring SlowScoring() override;

 private:
  const MaskRcnn& model_;
  const Geometry geometry_;
  const Labels& labels_;
  const std::shared_ptr<const Split> split_;
  const WorkloadContext& context_;
  OverflowCount overflows_;
  // The items of two JSON lists, each after a comma.
  std::string boxes_;
  std::string masks_;
};

// For `eval --results`: the figures of boxes, of masks or of both, as the file has them.
absl::StatusOr<ScoredResults> ScoreResults(const Path& results, const Path& annotations,
                                           Journal& journal);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_SCORER_H_
