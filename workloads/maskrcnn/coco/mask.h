// Binary masks in COCO's run-length encoding.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_MASK_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_MASK_H_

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

// Pixels are counted down each column, from the left. That number is a pixel's position.
class Mask {
 public:
  // The mask starts clear and flips at each of `flips`, in any order. Two at one position cancel.
  Mask(int height, int width, std::vector<uint32_t> flips = {});

  // `runs` are the lengths of clear and set runs in turn, and must add up to the size.
  static absl::StatusOr<Mask> FromRuns(int height, int width, const std::vector<int64_t>& runs);
  // The same, from COCO's compressed text.
  static absl::StatusOr<Mask> FromText(int height, int width, std::string_view text);
  std::string ToText() const;

  int height() const { return height_; }
  int width() const { return width_; }
  int64_t Area() const;
  Box Bounds() const;

  // These take a mask of the same size.
  int64_t SharedArea(const Mask& other) const;
  Mask Union(const Mask& other) const;

  // Visits the set pixels as rows [top, bottom) of one column, in order of position.
  void ForEachStretch(absl::FunctionRef<void(int column, int top, int bottom)> visit) const;

 private:
  int height_;
  int width_;
  // Rising, and even in number: where each set run begins and ends.
  std::vector<uint32_t> flips_;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_MASK_H_
