#include "workloads/maskrcnn/data/coco/results.h"

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/maskrcnn/data/coco/json_values.h"

namespace trainmark::coco {
namespace {

absl::Status AddDetection(Value item, const Annotations& annotations, Results& results) {
  std::optional<Id> image_id, category_id;
  std::optional<double> score;
  std::optional<Box> box;
  Segmentation segmentation;
  TM_RETURN_IF_ERROR(ForEachField(item, [&](std::string_view key, Value value) {
    if (key == "image_id") return Read(value, image_id);
    if (key == "category_id") return Read(value, category_id);
    if (key == "score") return Read(value, score);
    if (key == "bbox") return Read(value, box);
    return key == "segmentation" ? Read(value, segmentation) : absl::OkStatus();
  }));
  if (!image_id || !category_id || !score || (!box && segmentation.empty())) {
    return BadInput("it needs an image_id, a category_id, a score, and a bbox or a segmentation");
  }
  const std::optional<int> image = annotations.ImageIndex(*image_id);
  if (!image) return BadInput("image %v is not in the annotations", *image_id);
  TM_RETURN_IF_ERROR(annotations.images[*image].CheckFits(segmentation));

  if (results.detections.empty() && results.unknown_category_count == 0) {
    results.have_boxes = box.has_value();
    results.have_masks = !segmentation.empty();
  }
  if (results.have_boxes != box.has_value() || results.have_masks == segmentation.empty()) {
    return BadInput("it differs from the first in having a bbox or a segmentation");
  }
  if (const std::optional<int> category = annotations.CategoryIndex(*category_id)) {
    const Box own = box.value_or(Box());
    results.detections.push_back(
        {*image, *category, *score, own.area(), own, std::move(segmentation)});
  } else {
    ++results.unknown_category_count;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Results> ParseResults(std::string text, const Annotations& annotations) {
  Results results;
  TM_RETURN_IF_ERROR(ReadDocument(std::move(text), [&](Value root) {
    return ForEachItem(root, "detection",
                       [&](Value item) { return AddDetection(item, annotations, results); });
  }));
  if (results.have_boxes) return results;
  ParallelForChunks(results.detections.size(), 256, [&](int64_t begin, int64_t end) {
    for (Detection& detection : std::span(results.detections).subspan(begin, end - begin)) {
      detection.area = annotations.images[detection.image].MaskOf(detection.segmentation).Area();
    }
  });
  return results;
}

Json ToJson(const Box& box) { return {box.left, box.top, box.width, box.height}; }

Json ToJson(const Mask& mask) {
  return {{"size", {mask.height(), mask.width()}}, {"counts", mask.ToText()}};
}

}  // namespace trainmark::coco
