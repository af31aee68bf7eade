// Binary masks in COCO's run-length encoding.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_MASK_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_MASK_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace trainmark::coco {

// In pixels, from the image's top left corner.
struct Box {
  double area() const { return width * height; }

  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

// A pixel's position is its column-major index: column * height + row.
class Mask {
 public:
  // The mask starts at 0 and is inverted from each position in `flips` onwards. The positions may
  // come in any order, and two equal ones cancel.
  Mask(int height, int width, std::vector<uint32_t> flips = {});

  // `runs` are the lengths of alternating runs of 0 and 1, starting with 0. They must add up to
  // height * width.
  static absl::StatusOr<Mask> FromRuns(int height, int width, const std::vector<int64_t>& runs);
  // Like FromRuns, but takes the run lengths as COCO's compressed text.
  static absl::StatusOr<Mask> FromText(int height, int width, std::string_view text);
  std::string ToText() const;

  int height() const { return height_; }
  int width() const { return width_; }
  int64_t Area() const;
  Box Bounds() const;

  // `other` must have the same size as this mask.
  int64_t IntersectionArea(const Mask& other) const;
  Mask Union(const Mask& other) const;

  // Calls `visit` for each run of set pixels within a column, in order of position. The run covers
  // the rows [top, bottom).
  void ForEachColumnRun(absl::FunctionRef<void(int column, int top, int bottom)> visit) const;

 private:
  int height_;
  int width_;
  // The positions at which each run of set pixels begins and ends, in ascending order.
  std::vector<uint32_t> flips_;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_MASK_H_
