// To keep shapes fixed, every region is computed with the largest number of edges that an object
// may have. Tensors are [regions, edges, side], or broadcast to that shape.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "workloads/maskrcnn/data/coco/fine_edge.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"

namespace trainmark::maskrcnn {
namespace {

using Coordinates = std::vector<torch::Tensor>;  // x0, y0, x1, y1

// Computes coco::FineEdge::RowAt for each column, or `side` where the edge does not cross it.
torch::Tensor CrossingRows(const Coordinates& edge, const Coordinates& box, int side) {
  Coordinates fine;
  for (int i = 0; i < 4; ++i) {
    const torch::Tensor extent = (box[i % 2 + 2] - box[i % 2]).clamp_min(1);
    const torch::Tensor scaled = (edge[i] - box[i % 2]) * (torch::full_like(extent, side) / extent);
    fine.push_back((scaled.to(torch::kDouble) * coco::kFineSteps + 0.5).trunc());
  }
  const torch::Tensor steep = (fine[2] - fine[0]).abs() < (fine[3] - fine[1]).abs();
  const torch::Tensor reversed = torch::where(steep, fine[1] > fine[3], fine[0] > fine[2]);
  const torch::Tensor x = torch::where(reversed, fine[2], fine[0]);
  const torch::Tensor y = torch::where(reversed, fine[3], fine[1]);
  const torch::Tensor dx = fine[0] + fine[2] - 2 * x;
  const torch::Tensor dy = fine[1] + fine[3] - 2 * y;
  const torch::Tensor middle =
      torch::arange(side, x.options()) * coco::kFineSteps + coco::kFineSteps / 2;

  const torch::Tensor flat_row = (y + dy / dx * (middle - x + (dy < 0)) + 0.5).trunc();
  const torch::Tensor slope = dx / dy;
  const torch::Tensor guess = ((middle + 0.5 - x) / slope).floor();
  const auto before = [&](const torch::Tensor& steps) {
    return ((x + slope * steps + 0.5).trunc() <= middle) == (dx > 0);
  };
  const torch::Tensor steep_row = y + guess - 1 + before(guess) + before(guess + 1);
  const torch::Tensor row = torch::where(steep, steep_row, flat_row) + coco::kFineSteps / 2;
  const torch::Tensor crosses = (fine[0] <= middle) != (fine[2] <= middle);
  return torch::where(crosses, row.div(coco::kFineSteps, "floor").clamp(0, side), side)
      .to(torch::kLong);
}

// `part` holds each edge's part index, which is `parts` for an edge of another object.
torch::Tensor Rasterize(const Coordinates& edge, const Coordinates& box, const torch::Tensor& part,
                        int64_t parts, int side) {
  const torch::Tensor indices = part * (side + 1) + CrossingRows(edge, box, side);
  const torch::Tensor flips =
      indices.new_zeros({indices.size(0), (parts + 1) * (side + 1), side}, torch::kInt)
          .scatter_add_(1, indices, indices.new_ones({}, torch::kInt).expand_as(indices))
          .view({-1, parts + 1, side + 1, side});
  return (flips.slice(1, 0, parts).slice(2, 0, side).cumsum(2, torch::kInt) & 1).any(1);
}

// Computes gpu::SampledAxis::ShareFrom for each bin.
torch::Tensor SharesFrom(const torch::Tensor& pixel, const torch::Tensor& from,
                         const torch::Tensor& to, int side) {
  const torch::Tensor extent = (to - from).clamp_min(1);
  const torch::Tensor length = (extent / torch::full_like(extent, side)).to(torch::kDouble);
  const torch::Tensor samples = length.ceil();
  const torch::Tensor gap = length / samples;
  const auto excess = [&](const torch::Tensor& lead) {
    const torch::Tensor past = (lead / gap).ceil().clamp_min(0).minimum(samples);
    return past * (lead - gap * (past - 1) / 2);
  };
  const torch::Tensor lead =
      from + torch::arange(1, side + 1, length.options()) * length - gap / 2 - pixel;
  return (excess(lead + 1) - excess(lead)) / samples;
}

torch::Tensor Average(const Coordinates& edge, const Coordinates& box,
                      const torch::Tensor& of_object, int side) {
  const torch::Tensor widths =
      SharesFrom(edge[0], box[0], box[2], side) - SharesFrom(edge[2], box[0], box[2], side);
  return SharesFrom(edge[1], box[1], box[3], side).transpose(1, 2).bmm(widths * of_object);
}

}  // namespace

torch::Tensor MaskTargetsReference(const Outlines& outlines, const torch::Tensor& boxes,
                                   const torch::Tensor& images, const torch::Tensor& objects,
                                   int side, MaskRule rule) {
  constexpr int64_t kElementsAtOnce = 1 << 25;
  const int64_t edges = std::min(outlines.edges.size(1), outlines.max_edges);
  const int64_t parts = outlines.starts.size(2) - 1;
  const int64_t at_once = std::max<int64_t>(kElementsAtOnce / (edges * side), 1);
  const torch::Tensor numbers = torch::arange(edges, outlines.starts.options());
  torch::Tensor targets = boxes.new_empty({boxes.size(0), side, side});
  for (int64_t first = 0; first < boxes.size(0); first += at_once) {
    const auto some = [&](const torch::Tensor& all) {
      return all.slice(0, first, first + at_once);
    };
    const torch::Tensor starts = outlines.starts.index({some(images), some(objects)});
    const torch::Tensor indices = starts.slice(1, 0, 1) + numbers;
    const Coordinates edge =
        outlines.edges
            .index({some(images).unsqueeze(1),
                    indices.clamp_max(outlines.edges.size(1) - 1).to(torch::kLong)})
            .chunk(4, 2);
    const Coordinates box = some(boxes).unsqueeze(1).chunk(4, 2);
    const torch::Tensor passed =
        torch::searchsorted(starts, indices, /*out_int32=*/false, /*right=*/true);
    const torch::Tensor part = (passed - 1).unsqueeze(2);
    some(targets).copy_(rule == MaskRule::kRasterize ? Rasterize(edge, box, part, parts, side)
                                                     : Average(edge, box, part < parts, side));
  }
  return targets;
}

}  // namespace trainmark::maskrcnn
