#include "workloads/maskrcnn/data/coco/segmentation.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "workloads/maskrcnn/data/coco/fine_edge.h"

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

// Merges the masks by divide and conquer, so that many polygons do not take quadratic time.
Mask FillAll(std::span<const Polygon> polygons, int height, int width) {
  if (polygons.empty()) return {height, width};
  if (polygons.size() == 1) return Fill(polygons[0], height, width);
  const size_t half = polygons.size() / 2;
  return FillAll(polygons.first(half), height, width)
      .Union(FillAll(polygons.subspan(half), height, width));
}

}  // namespace

float NarrowCoordinate(double coordinate) {
  const auto nearest = static_cast<float>(coordinate);
  if (ToFine(nearest) == ToFine(coordinate)) return nearest;
  return std::nextafter(nearest, nearest < coordinate ? INFINITY : -INFINITY);
}

Mask Segmentation::ToMask(int image_height, int image_width) const {
  if (!runs.empty()) return Mask::FromText(height, width, runs).value();
  return FillAll(polygons, image_height, image_width);
}

double Segmentation::Crossings(int image_width) const {
  double crossings = 0;
  for (const Polygon& polygon : polygons) {
    float last = polygon[polygon.size() - 2];
    for (size_t i = 0; i < polygon.size(); i += 2) {
      crossings +=
          std::min<double>(std::abs(polygon[i] - std::exchange(last, polygon[i])), image_width);
    }
  }
  return crossings;
}

}  // namespace trainmark::coco
