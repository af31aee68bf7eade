// An object's `segmentation` in a COCO file, and its conversion to a Mask. Coordinates are in
// pixels.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_SEGMENTATION_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_SEGMENTATION_H_

#include <string>
#include <vector>

#include "workloads/maskrcnn/data/coco/mask.h"

namespace trainmark::coco {

// The vertices as x0, y0, x1, y1, .... A self-intersecting polygon is filled by the even-odd rule.
using Polygon = std::vector<float>;

// Converts a polygon's coordinate to the nearest float that rasterizes to the same pixels. Floats
// halve the memory that a large data set takes.
float NarrowCoordinate(double coordinate);

// The pixels of one object, in the compact form that the file has: either a union of polygons or
// run lengths.
struct Segmentation {
  bool empty() const { return polygons.empty() && runs.empty(); }

  // If there are run lengths, their size must equal the image's.
  Mask ToMask(int image_height, int image_width) const;
  // Estimates how many times the polygons' edges cross a column of the image. The cost of ToMask is
  // proportional to this number.
  double Crossings(int image_width) const;

  std::vector<Polygon> polygons = {};
  std::string runs = {};  // Run lengths as text that Mask::FromText accepts at the size below.
  int height = 0;
  int width = 0;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_SEGMENTATION_H_
