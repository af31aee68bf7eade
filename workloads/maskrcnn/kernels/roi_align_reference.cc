#include <cstdint>
#include <vector>

#include "workloads/maskrcnn/kernels/roi_align.h"

namespace trainmark::maskrcnn {
namespace {

// Each is [R, bins, 2 * samples].
struct Taps {
  torch::Tensor pixels;
  torch::Tensor weights;
};

// from, to, size: [R], in pixels of each region's level.
Taps TapsAlong(const torch::Tensor& from, const torch::Tensor& to, const torch::Tensor& size,
               const Regions& regions) {
  const auto each = [](const torch::Tensor& values) { return values.view({-1, 1, 1}); };
  const torch::Tensor length = each((to - from).clamp_min(1) / regions.bins);
  const torch::Tensor position =
      each(from) + torch::arange(regions.bins, from.options()).unsqueeze(1) * length +
      (torch::arange(regions.samples, from.options()) + 0.5) * length / regions.samples;
  const torch::Tensor share = ((position >= -1) & (position <= each(size))).to(from.dtype());
  const torch::Tensor last = each(size - 1).to(from.dtype());
  const torch::Tensor within = position.clamp_min(0).minimum(last);
  const torch::Tensor low = within.floor();
  return {torch::cat({low, (low + 1).minimum(last)}, 2).to(torch::kLong),
          torch::cat({(low + 1 - within) * share, (within - low) * share}, 2) / regions.samples};
}

// `pixels` has a row of channels for each pixel of each level. Each bin is a weighted sum of a few
// rows, which embedding_bag computes.
torch::Tensor Pool(const Pyramid& pyramid, const torch::Tensor& pixels, const Regions& regions) {
  const torch::Tensor first = torch::zeros_like(regions.levels);
  const torch::Tensor height = torch::ones_like(first);
  const torch::Tensor width = torch::ones_like(first);
  int64_t before = 0;
  for (int64_t number = 0; const torch::Tensor& level : pyramid) {
    const torch::Tensor here = regions.levels == number++;
    first.masked_fill_(here, before);
    height.masked_fill_(here, level.size(2));
    width.masked_fill_(here, level.size(3));
    before += level.numel() / level.size(1);
  }
  const torch::Tensor stride = kFinestStride * regions.levels.to(torch::kFloat).exp2();
  const auto corners = (regions.boxes / stride.unsqueeze(1)).unbind(1);
  const Taps y = TapsAlong(corners[1], corners[3], height, regions);
  const Taps x = TapsAlong(corners[0], corners[2], width, regions);

  // These broadcast their arguments to [R, bins, bins, taps, taps].
  const auto each = [](const torch::Tensor& values) { return values.view({-1, 1, 1, 1, 1}); };
  const auto down = [](const torch::Tensor& taps) { return taps.unsqueeze(2).unsqueeze(4); };
  const auto across = [](const torch::Tensor& taps) { return taps.unsqueeze(1).unsqueeze(3); };
  const torch::Tensor rows = each(first + regions.images * height * width) +
                             down(y.pixels) * each(width) + across(x.pixels);
  const torch::Tensor weights = down(y.weights) * across(x.weights) * each(regions.levels >= 0);
  const torch::Tensor bags =
      torch::arange(0, rows.numel(), rows.size(3) * rows.size(4), rows.options());
  return std::get<0>(torch::embedding_bag(pixels, rows.flatten(), bags,
                                          /*scale_grad_by_freq=*/false, /*mode=*/0,
                                          /*sparse=*/false, weights.flatten().to(pixels.dtype())))
      .view({rows.size(0), regions.bins, regions.bins, pixels.size(1)});
}

}  // namespace

std::vector<torch::Tensor> RoiAlignReference(const Pyramid& pyramid,
                                             const std::vector<Regions>& sets) {
  std::vector<torch::Tensor> levels;
  levels.reserve(pyramid.size());
  for (const torch::Tensor& level : pyramid) {
    levels.push_back(level.permute({0, 2, 3, 1}).flatten(0, 2));
  }
  const torch::Dtype type = pyramid[0].scalar_type();
  const torch::Tensor pixels = torch::cat(levels).to(c10::promoteTypes(type, torch::kFloat));
  std::vector<torch::Tensor> pooled;
  pooled.reserve(sets.size());
  for (const Regions& regions : sets) pooled.push_back(Pool(pyramid, pixels, regions).to(type));
  return pooled;
}

}  // namespace trainmark::maskrcnn
