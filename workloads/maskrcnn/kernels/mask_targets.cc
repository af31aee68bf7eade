#include "workloads/maskrcnn/kernels/mask_targets.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/maskrcnn/coco/fine_edge.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/gpu_mask_targets.h"

namespace trainmark::maskrcnn {
namespace {

const FastPath kMaskTargets({.name = "mask_targets",
                             .on_cpu = FastPath::OnCpu::kByDefault,
                             .on_gpu = true});

// A CPU visits each edge once, and only the columns that it crosses.

void Rasterize(const gpu::MaskJob& job, int64_t region) {
  const int32_t* starts = job.StartsOf(region);
  std::array<uint64_t, kLargestMaskSide> filled = {};
  for (int part = 0; part < job.parts && starts[part] < starts[job.parts]; ++part) {
    std::array<uint64_t, kLargestMaskSide> inside = {};
    for (int i = starts[part]; i < starts[part + 1]; ++i) {
      const coco::FineEdge edge = job.Within(job.boxes[region], job.EdgesOf(region)[i]);
      for (int x = edge.first_column(); x < std::min(edge.end_column(), job.side); ++x) {
        inside[x] ^= ~uint64_t{0} << edge.RowAt(x, job.side);
      }
    }
    for (int x = 0; x < job.side; ++x) filled[x] |= inside[x];
  }
  for (int x = 0; x < job.side; ++x) job.WriteColumn(region, x, filled[x]);
}

void Average(const gpu::MaskJob& job, int64_t region) {
  const Corners box = job.boxes[region];
  const gpu::SampledAxis rows(box.y0, box.y1, job.side);
  const gpu::SampledAxis columns(box.x0, box.x1, job.side);
  const int32_t* starts = job.StartsOf(region);
  float* target = job.targets + region * job.side * job.side;
  std::fill_n(target, job.side * job.side, 0.0f);
  for (int i = starts[0]; i < starts[job.parts]; ++i) {
    const Corners edge = job.EdgesOf(region)[i];
    for (int x = 0; x < job.side; ++x) {
      const float width = columns.ShareFrom(edge.x0, x) - columns.ShareFrom(edge.x1, x);
      for (int y = 0; y < job.side && width != 0; ++y) {
        target[y * job.side + x] += width * rows.ShareFrom(edge.y0, y);
      }
    }
  }
}

}  // namespace

torch::Tensor MaskTargets(const Outlines& outlines, const torch::Tensor& boxes,
                          const torch::Tensor& images, const torch::Tensor& objects, int side,
                          MaskRule rule) {
  const torch::Device device = boxes.device();
  // Rounding may move a pixel of an outline.
  kMaskTargets.Qualify(
      {},
      [&](const Tensors& /*none*/) -> Tensors {
        return {MaskTargets(outlines, boxes, images, objects, side, rule)};
      },
      /*tolerance=*/0.03);
  if (!kMaskTargets.IsOn(device)) {
    return MaskTargetsReference(outlines, boxes, images, objects, side, rule);
  }
  ABSL_CHECK_LE(side, kLargestMaskSide);
  for (const torch::Tensor& input : {outlines.edges, outlines.starts, boxes, images, objects}) {
    ABSL_CHECK(input.is_contiguous());
  }
  torch::Tensor targets = boxes.new_empty({boxes.size(0), side, side});
  const gpu::MaskJob job = {.regions = boxes.size(0),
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
    ParallelFor(job.regions, [&](int64_t region) { draw(job, region); });
  } else if (rule == MaskRule::kRasterize) {
    LaunchThreads(device, job.regions * side, gpu::RasterizeTargets{job}, traffic);
  } else {
    LaunchThreads(device, targets.numel(), gpu::AverageTargets{job}, traffic);
  }
  return targets;
}

}  // namespace trainmark::maskrcnn
