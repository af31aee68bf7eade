#include "workloads/maskrcnn/data/audit.h"

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/logging/journal.h"
#include "workloads/maskrcnn/data/targets.h"

namespace trainmark::maskrcnn {
namespace {

// Whether the boxes' IoU is below 0.5. Each side of the intersection gets one pixel of tolerance.
bool Disagree(const coco::Box& a, const coco::Box& b) {
  const double width = std::min(a.left + a.width, b.left + b.width) - std::max(a.left, b.left);
  const double height = std::min(a.top + a.height, b.top + b.height) - std::max(a.top, b.top);
  const double shared = std::max(width + 1, 0.0) * std::max(height + 1, 0.0);
  return b.area() == 0 || 3 * shared < a.area() + b.area();
}

}  // namespace

absl::Status CheckBoxesFitMasks(const Split& split, bool allowed, Journal& journal) {
  constexpr int64_t kMaxMeasured = 1000;
  int64_t measured = 0, mismatched = 0;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    for (const coco::Object& object : image.objects) {
      if (object.crowd || object.segmentation.empty() || measured == kMaxMeasured) continue;
      ++measured;
      mismatched += Disagree(object.box, image.MaskOf(object.segmentation).Bounds());
    }
  }
  const std::string message = absl::StrFormat(
      "of the first %d objects in %s, %d have a bbox far from their mask; both count in pixels, "
      "and a bbox is [x, y, width, height]",
      measured, split.name, mismatched);
  if (2 * mismatched > measured && !allowed) {
    return BadInput("%s; mend them, leave the boxes out, or add allow.odd_data=true", message);
  }
  if (10 * mismatched > measured) journal.Say("warning: " + message);
  return absl::OkStatus();
}

absl::Status CheckCrowdsAreFew(const Split& split, bool allowed) {
  int64_t objects = 0, crowds = 0;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    objects += std::ssize(image.objects);
    crowds += std::ranges::count_if(image.objects, &coco::Object::crowd);
  }
  if (2 * crowds <= objects || allowed) return absl::OkStatus();
  return BadInput(
      "%d of the %d objects in %s have iscrowd, and would be left out; if they are single objects, "
      "as "
      "CVAT's brush masks are, add input.crowds_are_objects=true, or else allow.odd_data=true",
      crowds, objects, split.name);
}

void ReportLeftOut(const Split& split, const ModelConfig& config, Journal& journal) {
  int64_t objects = 0, crowds = 0, empty = 0, images_without_objects = 0;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    bool has_no_usable_object = true;
    for (const coco::Object& object : image.objects) {
      ++objects;
      if (IsUsable(object, image, config)) {
        has_no_usable_object = false;
      } else {
        ++(object.crowd ? crowds : empty);
      }
    }
    images_without_objects += has_no_usable_object;
  }
  if (crowds + empty + images_without_objects == 0) return;
  journal.Say(absl::StrFormat(
      "note: of %d objects in %s, training leaves out %d with iscrowd and %d with empty boxes; "
      "%d images have no other%s",
      objects, split.name, crowds, empty, images_without_objects,
      crowds > 0 ? "; see input.crowds_are_objects" : ""));
}

}  // namespace trainmark::maskrcnn
