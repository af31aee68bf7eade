#include "workloads/maskrcnn/coco/segmentation.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "workloads/maskrcnn/coco/fine_edge.h"

namespace trainmark::coco {
namespace {

Mask Fill(const Polygon& polygon, int height, int width) {
  std::vector<uint32_t> flips;
  for (size_t i = 0; i < polygon.size(); i += 2) {
    const size_t next = (i + 2) % polygon.size();
    const FineEdge edge(polygon[i], polygon[i + 1], polygon[next], polygon[next + 1]);
    for (int column = edge.first_column(); column < std::min(edge.end_column(), width); ++column) {
      flips.push_back(column * height + edge.RowAt(column, height));
    }
  }
  return {height, width, std::move(flips)};
}

}  // namespace

float NarrowCoordinate(double coordinate) {
  const auto nearest = static_cast<float>(coordinate);
  if (ToFine(nearest) == ToFine(coordinate)) return nearest;
  return std::nextafter(nearest, nearest < coordinate ? INFINITY : -INFINITY);
}

Mask Segmentation::ToMask(int image_height, int image_width) const {
  if (!runs.empty()) return Mask::FromText(height, width, runs).value();
  Mask mask(image_height, image_width);
  for (const Polygon& polygon : polygons) {
    mask = mask.Union(Fill(polygon, image_height, image_width));
  }
  return mask;
}

}  // namespace trainmark::coco
