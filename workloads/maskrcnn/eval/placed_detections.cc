#include "workloads/maskrcnn/eval/placed_detections.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/parallel.h"

namespace trainmark::maskrcnn {
namespace {

// Along one axis: a pixel of the image, and the two pixels of the padded mask that it interpolates.
struct Blend {
  int pixel;
  int low;
  int high;
  float fraction;
};

std::vector<Blend> BlendsAlong(float from, float to, int side, int size) {
  const int padded = side + 2;
  const float half = (to - from) / 2 * (1.0f * padded / side);
  const int first = static_cast<int>((from + to) / 2 - half);
  const int count = std::max(static_cast<int>((from + to) / 2 + half) - first + 1, 1);
  std::vector<Blend> blends;
  for (int pixel = std::max(first, 0); pixel < std::min(first + count, size); ++pixel) {
    const float position = std::max(1.0f * padded / count * (pixel - first + 0.5f) - 0.5f, 0.0f);
    const int low = static_cast<int>(position);
    blends.push_back({pixel, low, std::min(low + 1, padded - 1), position - low});
  }
  return blends;
}

}  // namespace

coco::Mask PasteMask(const float* probabilities, int side, Corners box, ImageSize image) {
  const std::vector<Blend> rows = BlendsAlong(box.y0, box.y1, side, image.height);
  std::vector<float> column(side + 2);
  std::vector<uint32_t> flips;
  for (const Blend& x : BlendsAlong(box.x0, box.x1, side, image.width)) {
    for (int y = 0; y < side; ++y) {
      const auto at = [&](int i) {
        return i < 1 || i > side ? 0 : probabilities[y * side + i - 1];
      };
      column[y + 1] = (1 - x.fraction) * at(x.low) + x.fraction * at(x.high);
    }
    bool inside = false;
    for (const Blend& y : rows) {
      const bool set = (1 - y.fraction) * column[y.low] + y.fraction * column[y.high] > 0.5f;
      if (std::exchange(inside, set) != set) flips.push_back(x.pixel * image.height + y.pixel);
    }
    if (inside) flips.push_back(x.pixel * image.height + rows.back().pixel + 1);
  }
  return {image.height, image.width, std::move(flips)};
}

std::vector<PlacedDetection> PlaceOnImages(const Detections& detections, const Batch& batch,
                                           const Geometry& geometry) {
  const torch::Tensor valid = detections.rows.valid.nonzero().squeeze(1);
  const auto on_host = [&](const torch::Tensor& rows) { return rows.index_select(0, valid).cpu(); };
  const torch::Tensor images = on_host(detections.rows.images);
  const torch::Tensor originals = batch["original"].cpu().index_select(0, images);
  const torch::Tensor scales = originals / batch["sizes"].cpu().index_select(0, images);
  const torch::Tensor boxes = on_host(detections.boxes) * scales.repeat({1, 2});
  const torch::Tensor labels = on_host(detections.labels);
  const torch::Tensor scores = on_host(detections.scores);
  const torch::Tensor masks = on_host(detections.masks).contiguous();

  std::vector<PlacedDetection> placed(valid.size(0));
  ParallelFor(placed.size(), [&](int64_t i) {
    const Corners box = static_cast<const Corners*>(boxes.const_data_ptr())[i];
    const int32_t* size = originals.const_data_ptr<int32_t>() + 2 * i;
    placed[i] = {images.const_data_ptr<int64_t>()[i],
                 labels.const_data_ptr<int64_t>()[i],
                 scores.const_data_ptr<float>()[i],
                 {box.x0, box.y0, box.x1 - box.x0 + geometry.side_offset(),
                  box.y1 - box.y0 + geometry.side_offset()},
                 PasteMask(masks.const_data_ptr<float>() + i * masks.stride(0), masks.size(1), box,
                           {size[0], size[1]})};
  });
  return placed;
}

}  // namespace trainmark::maskrcnn
