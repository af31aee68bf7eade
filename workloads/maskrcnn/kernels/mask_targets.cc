#include "workloads/maskrcnn/kernels/mask_targets.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/maskrcnn/data/coco/fine_edge.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/gpu_mask_targets.h"

namespace trainmark::maskrcnn {
namespace {

const FastPath kMaskTargets({.name = "mask_targets",
                             .on_cpu = FastPath::OnCpu::kByDefault,
                             .on_gpu = true});

// The CPU versions visit each edge once, and fill only the columns that the edge crosses.

void Rasterize(const gpu::MaskTargetsArgs& args, int64_t region) {
  const int32_t* starts = args.StartsOf(region);
  std::array<uint64_t, kMaxMaskSide> filled = {};
  for (int part = 0; part < args.parts && starts[part] < starts[args.parts]; ++part) {
    std::array<uint64_t, kMaxMaskSide> inside = {};
    for (int i = starts[part]; i < starts[part + 1]; ++i) {
      const coco::FineEdge edge = args.ToTargetPixels(args.boxes[region], args.EdgesOf(region)[i]);
      for (int x = edge.first_column(); x < std::min(edge.end_column(), args.side); ++x) {
        inside[x] ^= ~uint64_t{0} << edge.RowAt(x, args.side);
      }
    }
    for (int x = 0; x < args.side; ++x) filled[x] |= inside[x];
  }
  for (int x = 0; x < args.side; ++x) args.WriteColumn(region, x, filled[x]);
}

void Average(const gpu::MaskTargetsArgs& args, int64_t region) {
  const Corners box = args.boxes[region];
  const gpu::SampledAxis rows(box.y0, box.y1, args.side);
  const gpu::SampledAxis columns(box.x0, box.x1, args.side);
  const int32_t* starts = args.StartsOf(region);
  float* target = args.targets + region * args.side * args.side;
  std::fill_n(target, args.side * args.side, 0.0f);
  for (int i = starts[0]; i < starts[args.parts]; ++i) {
    const Corners edge = args.EdgesOf(region)[i];
    for (int x = 0; x < args.side; ++x) {
      const float width = columns.ShareFrom(edge.x0, x) - columns.ShareFrom(edge.x1, x);
      for (int y = 0; y < args.side && width != 0; ++y) {
        target[y * args.side + x] += width * rows.ShareFrom(edge.y0, y);
      }
    }
  }
}

}  // namespace

torch::Tensor MaskTargets(const Outlines& outlines, const torch::Tensor& boxes,
                          const torch::Tensor& images, const torch::Tensor& objects, int side,
                          MaskRule rule) {
  const torch::Device device = boxes.device();
  // The tolerance allows for rounding, which may shift an outline by a pixel.
  kMaskTargets.Qualify(
      {},
      [&](const Tensors& /*none*/) -> Tensors {
        return {MaskTargets(outlines, boxes, images, objects, side, rule)};
      },
      /*tolerance=*/0.03);
  if (!kMaskTargets.IsOn(device)) {
    return MaskTargetsReference(outlines, boxes, images, objects, side, rule);
  }
  ABSL_CHECK_LE(side, kMaxMaskSide);
  for (const torch::Tensor& input : {outlines.edges, outlines.starts, boxes, images, objects}) {
    ABSL_CHECK(input.is_contiguous());
  }
  torch::Tensor targets = boxes.new_empty({boxes.size(0), side, side});
  const gpu::MaskTargetsArgs args = {.regions = boxes.size(0),
                                     .side = side,
                                     .edges_per_image = outlines.edges.size(1),
                                     .objects_per_image = outlines.starts.size(1),
                                     .parts = static_cast<int>(outlines.starts.size(2) - 1),
                                     .edges = DataAs<Corners>(outlines.edges),
                                     .starts = DataAs<int32_t>(outlines.starts),
                                     .boxes = DataAs<Corners>(boxes),
                                     .images = DataAs<int64_t>(images),
                                     .objects = DataAs<int64_t>(objects),
                                     .targets = DataAs<float>(targets)};
  const Traffic traffic = {outlines.edges, outlines.starts, boxes, images, objects, targets};
  if (!ActsAsGpu(device)) {
    const auto draw = rule == MaskRule::kRasterize ? Rasterize : Average;
    ParallelFor(args.regions, [&](int64_t region) { draw(args, region); });
  } else if (rule == MaskRule::kRasterize) {
    LaunchThreads(device, args.regions * side, gpu::RasterizeTargets{args}, traffic);
  } else {
    LaunchThreads(device, targets.numel(), gpu::AverageTargets{args}, traffic);
  }
  return targets;
}

}  // namespace trainmark::maskrcnn
