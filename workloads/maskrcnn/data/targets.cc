#include "workloads/maskrcnn/data/targets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/parallel.h"

namespace trainmark::maskrcnn {
namespace {

float SideOffsetOf(const ModelConfig& config) {
  return config.geometry() == ModelConfig::detectron ? 1 : 0;
}

Corners Clipped(const coco::Box& box, const coco::AnnotatedImage& image, float side_offset) {
  const auto clip = [&](double value, int size) -> float {
    return std::clamp<double>(value, 0, size - side_offset);
  };
  return {clip(box.left, image.width), clip(box.top, image.height),
          clip(box.left + std::max(box.width - side_offset, 0.0), image.width),
          clip(box.top + std::max(box.height - side_offset, 0.0), image.height)};
}

// Maps two points from the original image to the network's input.
Corners TransformPoints(Corners points, const InputTransform& transform, float side_offset) {
  const float scale_x = 1.0 * transform.size.width / transform.original.width;
  const float scale_y = 1.0 * transform.size.height / transform.original.height;
  points = {points.x0 * scale_x, points.y0 * scale_y, points.x1 * scale_x, points.y1 * scale_y};
  if (!transform.mirrored) return points;
  const float right = transform.size.width - side_offset;
  return {right - points.x0, points.y0, right - points.x1, points.y1};
}

std::vector<Corners> EdgesOf(const coco::Polygon& polygon) {
  std::vector<Corners> edges;
  edges.reserve(polygon.size() / 2);
  for (size_t i = 0; i < polygon.size(); i += 2) {
    const size_t next = (i + 2) % polygon.size();
    edges.push_back({polygon[i], polygon[i + 1], polygon[next], polygon[next + 1]});
  }
  return edges;
}

// Returns the mask's top edges pointing right, and its bottom edges pointing left. Vertical edges
// cross no column, so neither MaskRule needs them.
std::vector<Corners> HorizontalEdgesOf(const coco::Mask& mask) {
  std::vector<Corners> edges;
  // For top edges and for bottom edges: the index of the last edge added in each row, or -1.
  std::array<std::vector<int>, 2> latest;
  latest.fill(std::vector<int>(mask.height() + 1, -1));
  const auto draw = [&](bool top, float column, int row) {
    float Corners::* const right = top ? &Corners::x1 : &Corners::x0;
    int& edge = latest[top ? 0 : 1][row];
    if (edge < 0 || edges[edge].*right != column) {
      edge = edges.size();
      edges.push_back({column, 1.0f * row, column, 1.0f * row});
    }
    edges[edge].*right = column + 1;
  };
  mask.ForEachColumnRun([&](int column, int top, int bottom) {
    draw(/*top=*/true, column, top);
    draw(/*top=*/false, column, bottom);
  });
  return edges;
}

// Maps a horizontal edge to the network's input as if the bitmap were resized like torchvision's,
// by taking the nearest pixel to the left and above. RoIAlign repeats the last pixel beyond the
// border, so an edge on the right or bottom border is moved out to where no sample reaches it.
Corners TransformBitmapEdge(Corners edge, const InputTransform& transform) {
  const auto scale = [](float coordinate, int from, int to) -> float {
    return coordinate == from ? to + 2
                              : DivideRoundingUp(static_cast<int64_t>(coordinate) * to, from);
  };
  if (transform.mirrored) {
    edge = {transform.original.width - edge.x1, edge.y0, transform.original.width - edge.x0,
            edge.y0};
  }
  const float y = scale(edge.y0, transform.original.height, transform.size.height);
  return {scale(edge.x0, transform.original.width, transform.size.width), y,
          scale(edge.x1, transform.original.width, transform.size.width), y};
}

std::vector<std::vector<Corners>> PartsOf(const coco::Segmentation& segmentation,
                                          const InputTransform& transform,
                                          const ModelConfig& config) {
  const bool bitmaps = config.mask_head().targets() == MaskHeadConfig::bitmaps;
  std::vector<std::vector<Corners>> parts;
  if (bitmaps || !segmentation.runs.empty()) {
    parts.push_back(HorizontalEdgesOf(
        segmentation.ToMask(transform.original.height, transform.original.width)));
  } else {
    for (const coco::Polygon& polygon : segmentation.polygons) parts.push_back(EdgesOf(polygon));
  }
  for (std::vector<Corners>& edges : parts) {
    for (Corners& edge : edges) {
      edge = bitmaps ? TransformBitmapEdge(edge, transform)
                     : TransformPoints(edge, transform, SideOffsetOf(config));
    }
  }
  return parts;
}

}  // namespace

ImageSize ScaledSize(ImageSize original, const InputConfig& config, double factor) {
  const auto [shorter, longer] = std::minmax(original.width, original.height);
  const double max_size = config.max_size();
  const double side = std::min<double>(config.min_size(), std::round(max_size * shorter / longer));
  const double scaled = std::max(std::round(side * factor), 1.0);
  const int other = std::min(scaled * longer / shorter, max_size);
  return original.width < original.height ? ImageSize{static_cast<int>(scaled), other}
                                          : ImageSize{other, static_cast<int>(scaled)};
}

bool IsUsable(const coco::Object& object, const coco::AnnotatedImage& image,
              const ModelConfig& config) {
  const Corners box = Clipped(object.box, image, SideOffsetOf(config));
  return !object.crowd && box.x1 > box.x0 && box.y1 > box.y0;
}

std::vector<Target> TargetsOf(const coco::AnnotatedImage& image, const InputTransform& transform,
                              const ModelConfig& config) {
  const float side_offset = SideOffsetOf(config);
  std::vector<Target> targets;
  for (const coco::Object& object : image.objects) {
    if (!IsUsable(object, image, config)) continue;
    Corners box = TransformPoints(Clipped(object.box, image, side_offset), transform, side_offset);
    if (transform.mirrored) std::swap(box.x0, box.x1);
    targets.push_back({object.category_id, box, PartsOf(object.segmentation, transform, config)});
  }
  return targets;
}

}  // namespace trainmark::maskrcnn
