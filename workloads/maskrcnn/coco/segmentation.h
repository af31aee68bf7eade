#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_SEGMENTATION_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_SEGMENTATION_H_

#include <string>
#include <vector>

#include "workloads/maskrcnn/coco/mask.h"

namespace trainmark::coco {

// x and y of each corner in turn. Where it crosses itself, it is filled by the even-odd rule.
using Polygon = std::vector<float>;

// The nearest float that covers the same pixels as a polygon's coordinate. Floats halve the memory
// of a large data set.
float NarrowCoordinate(double coordinate);

// The pixels of one object, as compact as in a file: the union of polygons, or run lengths.
struct Segmentation {
  bool empty() const { return polygons.empty() && runs.empty(); }

  // Takes the size of the image, which is that of any runs.
  Mask ToMask(int image_height, int image_width) const;
  // About how often the polygons' edges cross a column of the image, which is what ToMask costs.
  double Crossings(int image_width) const;

  std::vector<Polygon> polygons = {};
  std::string runs = {};  // Text that Mask::FromText accepts at the size below.
  int height = 0;
  int width = 0;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_SEGMENTATION_H_
