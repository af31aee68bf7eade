// Computes COCO's box and mask metrics on the validation split.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_EVALUATOR_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_EVALUATOR_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/metrics/overflow_count.h"
#include "common/train/evaluator.h"
#include "common/train/workload.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/data/split.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

// Each rank formats its detections as COCO results. Rank 0 joins them, saves them in the run folder
// and evaluates that same text, so the saved files always reproduce the reported metrics.
class CocoEvaluator final : public Evaluator {
 public:
  // If `split` is null, only Add may be called. `model`, `labels` and `context` must outlive the
  // evaluator.
  CocoEvaluator(const MaskRcnn& model, Geometry geometry, const Labels& labels,
                std::shared_ptr<const Split> split, const WorkloadContext& context)
      : model_(model),
        geometry_(geometry),
        labels_(labels),
        split_(std::move(split)),
        context_(context),
        overflows_(context.device) {}

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  DeferredMetrics DeferMetrics() override;

 private:
  const MaskRcnn& model_;
  const Geometry geometry_;
  const Labels& labels_;
  const std::shared_ptr<const Split> split_;
  const WorkloadContext& context_;
  OverflowCount overflows_;
  // The items of the two JSON result lists. Each item is preceded by a comma.
  std::string boxes_;
  std::string masks_;
};

// Returns the names of COCO's metrics, first for boxes and then for masks.
std::vector<std::string> MetricNames();

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_EVALUATOR_H_
