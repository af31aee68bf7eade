#include "workloads/maskrcnn/eval/evaluator.h"

#include <algorithm>
#include <iterator>
#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/formats/run_files.h"
#include "common/train/evaluator.h"
#include "workloads/maskrcnn/data/coco/results.h"
#include "workloads/maskrcnn/eval/coco_evaluation.h"
#include "workloads/maskrcnn/eval/placed_detections.h"

namespace trainmark::maskrcnn {
namespace {

// Boxes and masks are saved in separate files. If a detection had both, the COCO API would use the
// box's area as the mask's.
absl::StatusOr<Metrics> SaveAndEvaluate(std::string_view items, coco::IouType iou_type,
                                        const Split& split, const Path& run_folder,
                                        const std::stop_token& stop) {
  std::string text = absl::StrCat("[", absl::StripPrefix(items, ","), "\n]\n");
  if (!run_folder.empty()) {
    const Path folder = run_folder / kResultsFolder;
    TM_RETURN_IF_ERROR(CreateFolder(folder));
    TM_RETURN_IF_ERROR(WriteFileAtomically(
        folder / (iou_type == coco::IouType::kBox ? "boxes.json" : "masks.json"), text));
  }
  TM_ASSIGN_OR_RETURN(const coco::Results results,
                      coco::ParseResults(std::move(text), split.annotations));
  return coco::Evaluate(split.annotations, results, iou_type, stop);
}

}  // namespace

void CocoEvaluator::Add(const Batch& batch) {
  if (batch.size() == 0) return;
  const Detections detections = model_.Detect(batch);
  overflows_.Add(detections.finite);
  const std::vector<PlacedDetection> placed = PlaceOnImages(detections, batch, geometry_);
  if (split_ == nullptr) return;
  const torch::Tensor image_indices = batch.ids.cpu();
  std::vector<std::string> boxes(placed.size());
  std::vector<std::string> masks(placed.size());
  ParallelFor(placed.size(), [&](int64_t i) {
    const PlacedDetection& detection = placed[i];
    const coco::Category* category = labels_.CategoryOf(detection.label);
    const size_t image_index = image_indices.const_data_ptr<int64_t>()[detection.image];
    // Warm-up batches have generated images, whose indices may lie outside the split.
    if (category == nullptr || image_index >= split_->annotations.images.size()) return;
    const auto item = [&](const char* key, const Json& value) {
      return ",\n" + ToText({{"image_id", split_->annotations.images[image_index].id.ToJson()},
                             {"category_id", category->id.ToJson()},
                             {key, value},
                             {"score", detection.score}});
    };
    boxes[i] = item("bbox", coco::ToJson(detection.box));
    masks[i] = item("segmentation", coco::ToJson(detection.mask));
  });
  boxes_ += absl::StrJoin(boxes, "");
  masks_ += absl::StrJoin(masks, "");
}

absl::StatusOr<Metrics> CocoEvaluator::Finish() {
  TM_RETURN_IF_ERROR(overflows_.Report(/*fatal=*/!context_.purpose.produces_weights,
                                       context_.communicator, context_.journal));
  boxes_ = absl::StrJoin(context_.communicator.Gather(boxes_), "");
  masks_ = absl::StrJoin(context_.communicator.Gather(masks_), "");
  return Metrics();
}

DeferredMetrics CocoEvaluator::DeferMetrics() {
  return [boxes = std::move(boxes_), masks = std::move(masks_), split = split_,
          folder = context_.run_folder()](const std::stop_token& stop) -> absl::StatusOr<Metrics> {
    TM_ASSIGN_OR_RETURN(Metrics metrics,
                        SaveAndEvaluate(boxes, coco::IouType::kBox, *split, folder, stop));
    TM_ASSIGN_OR_RETURN(Metrics more,
                        SaveAndEvaluate(masks, coco::IouType::kMask, *split, folder, stop));
    metrics.merge(more);
    return metrics;
  };
}

std::vector<std::string> MetricNames() {
  std::vector<std::string> names = coco::MetricNames(coco::IouType::kBox);
  std::ranges::move(coco::MetricNames(coco::IouType::kMask), std::back_inserter(names));
  return names;
}

}  // namespace trainmark::maskrcnn
