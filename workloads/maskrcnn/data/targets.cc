#include "workloads/maskrcnn/data/targets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/parallel.h"

namespace trainmark::maskrcnn {
namespace {

float ExtraOf(const ModelConfig& config) {
  return config.geometry() == ModelConfig::detectron ? 1 : 0;
}

Corners Clipped(const coco::Box& box, const coco::AnnotatedImage& image, float extra) {
  const auto clip = [&](double value, int size) -> float {
    return std::clamp<double>(value, 0, size - extra);
  };
  return {clip(box.left, image.width), clip(box.top, image.height),
          clip(box.left + std::max(box.width - extra, 0.0), image.width),
          clip(box.top + std::max(box.height - extra, 0.0), image.height)};
}

// Takes two points from the image to the view.
Corners Move(Corners points, const View& view, float extra) {
  const float across = 1.0 * view.size.width / view.original.width;
  const float down = 1.0 * view.size.height / view.original.height;
  points = {points.x0 * across, points.y0 * down, points.x1 * across, points.y1 * down};
  if (!view.mirrored) return points;
  const float right = view.size.width - extra;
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

// Rightwards along the tops of the mask, and leftwards along its bottoms. Upright edges cross no
// column, so neither rule needs them.
std::vector<Corners> LevelEdgesOf(const coco::Mask& mask) {
  std::vector<Corners> edges;
  // For each row, the edge that was last drawn along it.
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
  mask.ForEachStretch([&](int column, int top, int bottom) {
    draw(/*top=*/true, column, top);
    draw(/*top=*/false, column, bottom);
  });
  return edges;
}

// As if the bitmap were scaled by taking the nearest pixel to the left and above, as torchvision
// does. RoIAlign repeats the last pixel, so an edge on the far border moves out of its reach.
Corners MoveOnBitmap(Corners edge, const View& view) {
  const auto scale = [](float place, int from, int to) -> float {
    return place == from ? to + 2 : DivideRoundingUp(static_cast<int64_t>(place) * to, from);
  };
  if (view.mirrored) {
    edge = {view.original.width - edge.x1, edge.y0, view.original.width - edge.x0, edge.y0};
  }
  const float y = scale(edge.y0, view.original.height, view.size.height);
  return {scale(edge.x0, view.original.width, view.size.width), y,
          scale(edge.x1, view.original.width, view.size.width), y};
}

std::vector<std::vector<Corners>> PartsOf(const coco::Segmentation& segmentation, const View& view,
                                          const ModelConfig& config) {
  const bool bitmaps = config.mask_head().targets() == MaskHeadConfig::bitmaps;
  std::vector<std::vector<Corners>> parts;
  if (bitmaps || !segmentation.runs.empty()) {
    parts.push_back(LevelEdgesOf(segmentation.ToMask(view.original.height, view.original.width)));
  } else {
    for (const coco::Polygon& polygon : segmentation.polygons) parts.push_back(EdgesOf(polygon));
  }
  for (std::vector<Corners>& edges : parts) {
    for (Corners& edge : edges) {
      edge = bitmaps ? MoveOnBitmap(edge, view) : Move(edge, view, ExtraOf(config));
    }
  }
  return parts;
}

}  // namespace

ImageSize ScaledSize(ImageSize original, const InputConfig& config, double factor) {
  const auto [shorter, longer] = std::minmax(original.width, original.height);
  const double most = config.max_size();
  const double side = std::min<double>(config.min_size(), std::round(most * shorter / longer));
  const double scaled = std::max(std::round(side * factor), 1.0);
  const int other = std::min(scaled * longer / shorter, most);
  return original.width < original.height ? ImageSize{static_cast<int>(scaled), other}
                                          : ImageSize{other, static_cast<int>(scaled)};
}

bool IsUsable(const coco::Object& object, const coco::AnnotatedImage& image,
              const ModelConfig& config) {
  const Corners box = Clipped(object.box, image, ExtraOf(config));
  return !object.crowd && box.x1 > box.x0 && box.y1 > box.y0;
}

std::vector<Target> TargetsOf(const coco::AnnotatedImage& image, const View& view,
                              const ModelConfig& config) {
  const float extra = ExtraOf(config);
  std::vector<Target> targets;
  for (const coco::Object& object : image.objects) {
    if (!IsUsable(object, image, config)) continue;
    Corners box = Move(Clipped(object.box, image, extra), view, extra);
    if (view.mirrored) std::swap(box.x0, box.x1);
    targets.push_back({object.category_id, box, PartsOf(object.segmentation, view, config)});
  }
  return targets;
}

}  // namespace trainmark::maskrcnn
