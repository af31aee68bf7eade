#include "common/testing/fuzzing.h"
#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/data/coco/results.h"

namespace trainmark {

// The input is annotations, a zero byte, and results.
void Fuzz(std::string_view input) {
  const size_t end = std::min(input.find('\0'), input.size());
  const auto annotations = coco::ParseAnnotations(std::string(input.substr(0, end)));
  if (!Accepted(annotations.status())) return;
  for (const coco::AnnotatedImage& image : annotations->images) {
    for (const coco::Object& object : image.objects) {
      const coco::Mask mask = image.MaskOf(object.segmentation);
      const coco::Box box = mask.Bounds();
      ABSL_CHECK(box.left + box.width <= image.width && box.top + box.height <= image.height);
      ABSL_CHECK_LE(mask.Area(), box.area());
      const coco::Mask again =
          coco::Mask::FromText(image.height, image.width, mask.ToText()).value();
      ABSL_CHECK_EQ(again.IntersectionArea(mask), again.Union(mask).Area());
    }
  }
  Accepted(
      coco::ParseResults(std::string(absl::ClippedSubstr(input, end + 1)), *annotations).status());
}

}  // namespace trainmark
