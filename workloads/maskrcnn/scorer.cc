#include "workloads/maskrcnn/scorer.h"

#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/run_files.h"
#include "workloads/maskrcnn/coco/evaluation.h"
#include "workloads/maskrcnn/coco/results.h"
#include "workloads/maskrcnn/findings.h"

namespace trainmark::maskrcnn {
namespace {

// Boxes and masks get a file each, since the COCO API would take a mask's area from a box beside
// it.
absl::StatusOr<Metrics> SaveAndScore(std::string_view items, coco::Shape shape, const Split& split,
                                     const Path& run_folder, const std::stop_token& stop) {
  std::string text = absl::StrCat("[", absl::StripPrefix(items, ","), "\n]\n");
  if (!run_folder.empty()) {
    const Path folder = run_folder / kResultsFolder;
    TM_RETURN_IF_ERROR(CreateFolder(folder));
    TM_RETURN_IF_ERROR(WriteFileAtomically(
        folder / (shape == coco::Shape::kBox ? "boxes.json" : "masks.json"), text));
  }
  TM_ASSIGN_OR_RETURN(const coco::Results results,
                      coco::ParseResults(std::move(text), split.annotations));
  return coco::Evaluate(split.annotations, results, shape, stop);
}

}  // namespace

void Scorer::Add(const Batch& batch) {
  if (batch.size() == 0) return;
  const Detections detections = model_.Detect(batch);
  overflows_.Add(detections.finite);
  const std::vector<Finding> findings = PlaceOnImages(detections, batch, geometry_);
  if (split_ == nullptr) return;
  const torch::Tensor places = batch.ids.cpu();
  std::vector<std::string> boxes(findings.size());
  std::vector<std::string> masks(findings.size());
  ParallelFor(findings.size(), [&](int64_t i) {
    const Finding& finding = findings[i];
    const coco::Category* category = labels_.CategoryOf(finding.label);
    const size_t place = places.const_data_ptr<int64_t>()[finding.image];
    // The warm-up's images are not the split's.
    if (category == nullptr || place >= split_->annotations.images.size()) return;
    const auto item = [&](const char* key, const Json& value) {
      return ",\n" + ToText({{"image_id", split_->annotations.images[place].id},
                             {"category_id", category->id},
                             {key, value},
                             {"score", finding.score}});
    };
    boxes[i] = item("bbox", coco::ToJson(finding.box));
    masks[i] = item("segmentation", coco::ToJson(finding.mask));
  });
  boxes_ += absl::StrJoin(boxes, "");
  masks_ += absl::StrJoin(masks, "");
}

absl::StatusOr<Metrics> Scorer::Finish() {
  TM_RETURN_IF_ERROR(overflows_.Report(/*fatal=*/context_.command() == "eval",
                                       context_.communicator, context_.journal));
  boxes_ = absl::StrJoin(context_.communicator.Gather(boxes_), "");
  masks_ = absl::StrJoin(context_.communicator.Gather(masks_), "");
  return Metrics();
}

Scoring Scorer::SlowScoring() {
  return [boxes = std::move(boxes_), masks = std::move(masks_), split = split_,
          folder = context_.run_folder()](const std::stop_token& stop) -> absl::StatusOr<Metrics> {
    TM_ASSIGN_OR_RETURN(Metrics metrics,
                        SaveAndScore(boxes, coco::Shape::kBox, *split, folder, stop));
    TM_ASSIGN_OR_RETURN(Metrics more,
                        SaveAndScore(masks, coco::Shape::kMask, *split, folder, stop));
    metrics.merge(more);
    return metrics;
  };
}

absl::StatusOr<ScoredResults> ScoreResults(const Path& results, const Path& annotations,
                                           Journal& journal) {
  TM_ASSIGN_OR_RETURN(const coco::Annotations truth, coco::ReadAnnotations(annotations));
  TM_ASSIGN_OR_RETURN(std::string text, ReadTextFile(results));
  const absl::StatusOr<coco::Results> found = coco::ParseResults(std::move(text), truth);
  TM_RETURN_IF_ERROR(At(results.string(), found.status()));
  if (found->strays > std::ssize(found->detections)) {
    return BadInput(
        "most detections in %s have a category_id that %s lacks; number them as it does",
        results.string(), annotations.string());
  }
  if (found->strays > 0) {
    journal.Say(absl::StrFormat("warning: %d detections have a category_id that %s lacks",
                                found->strays, annotations.string()));
  }
  ScoredResults scored = {.samples = std::ssize(truth.images)};
  if (found->have_boxes) scored.metrics.merge(coco::Evaluate(truth, *found, coco::Shape::kBox));
  if (found->have_masks) scored.metrics.merge(coco::Evaluate(truth, *found, coco::Shape::kMask));
  return scored;
}

}  // namespace trainmark::maskrcnn
