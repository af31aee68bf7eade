#include "workloads/maskrcnn/model/anchors.h"

#include <array>
#include <cmath>

namespace trainmark::maskrcnn {
namespace {

// Both functions round halves to even, as NumPy and PyTorch do.

std::array<double, 4> DetectronAnchor(int stride, double scale, double ratio) {
  const double width = std::nearbyint(std::sqrt(stride * stride / ratio));
  const double height = std::nearbyint(width * ratio);
  const double centre = (stride - 1) / 2.0;
  const double x = (width * scale - 1) / 2;
  const double y = (height * scale - 1) / 2;
  return {centre - x, centre - y, centre + x, centre + y};
}

std::array<double, 4> TorchvisionAnchor(int stride, double scale, double ratio) {
  const double x = std::nearbyint(stride * scale / std::sqrt(ratio) / 2);
  const double y = std::nearbyint(stride * scale * std::sqrt(ratio) / 2);
  return {-x, -y, x, y};
}

}  // namespace

Anchors::Anchors(const ModelConfig& config, int levels, torch::Device device)
    : detectron_(config.geometry() == ModelConfig::detectron) {
  const auto make = detectron_ ? DetectronAnchor : TorchvisionAnchor;
  std::vector<float> corners;
  for (int level = 0; level < levels; ++level) {
    for (const double ratio : config.rpn().anchor_ratios()) {
      const auto anchor = make(kFinestStride << level, config.rpn().anchor_scale(), ratio);
      corners.insert(corners.end(), anchor.begin(), anchor.end());
    }
  }
  base_anchors_ = torch::tensor(corners, device).view({levels, -1, 4});
}

torch::Tensor Anchors::Generate(const Pyramid& pyramid, int64_t height, int64_t width) const {
  std::vector<torch::Tensor> levels;
  for (size_t level = 0; level < pyramid.size(); ++level) {
    // torchvision computes the stride by integer division, which gives less than the true stride if
    // the last level's size was rounded up.
    const auto offsets = [&](int64_t cells, int64_t pixels) {
      const int64_t stride = detectron_ ? kFinestStride << level : pixels / cells;
      return torch::arange(0, cells * stride, stride, base_anchors_.options());
    };
    const auto grid = torch::meshgrid(
        {offsets(pyramid[level].size(2), height), offsets(pyramid[level].size(3), width)}, "ij");
    const torch::Tensor shifts = torch::stack({grid[1], grid[0], grid[1], grid[0]}, 2);
    levels.push_back((shifts.unsqueeze(2) + base_anchors_[level]).view({-1, 4}));
  }
  return torch::cat(levels);
}

Cells Anchors::Locate(const Pyramid& pyramid, const torch::Tensor& anchors) const {
  const torch::Tensor cell = anchors.div(per_cell(), "floor");
  const torch::Tensor first = torch::zeros_like(cell);
  Cells cells = {.level = torch::zeros_like(cell),
                 .ratio = anchors % per_cell(),
                 .height = torch::zeros_like(cell),
                 .width = torch::zeros_like(cell)};
  int64_t before = 0;
  for (int64_t number = 0; const torch::Tensor& level : pyramid) {
    const torch::Tensor reached = cell >= before;
    first.masked_fill_(reached, before);
    cells.level.masked_fill_(reached, number++);
    cells.height.masked_fill_(reached, level.size(2));
    cells.width.masked_fill_(reached, level.size(3));
    before += level.size(2) * level.size(3);
  }
  cells.row = (cell - first).div(cells.width, "floor");
  cells.column = (cell - first) % cells.width;
  return cells;
}

}  // namespace trainmark::maskrcnn
