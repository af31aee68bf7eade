// The GPU kernels for the two MaskRule values of mask_targets.h. The CPU loops share their
// arithmetic.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_TARGETS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_TARGETS_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/data/coco/fine_edge.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::gpu {

// The bins along one side of a box, as RoIAlign samples them: at least once in each pixel.
class SampledAxis {
 public:
  TM_DEVICE SampledAxis(float from, float to, int bins)
      : from_(from),
        length_(std::fmax(to - from, 1.0f) / bins),
        samples_(std::ceil(length_)),
        gap_(length_ / samples_) {}

  // Returns the fraction of a bin's value that comes from `pixel` and the pixels after it.
  TM_DEVICE float ShareFrom(float pixel, int bin) const {
    const float lead = from_ + (bin + 1) * length_ - gap_ / 2 - pixel;
    if (lead <= -1) return 0;
    if (lead >= length_) return 1;
    return (Excess(lead + 1) - Excess(lead)) / samples_;
  }

 private:
  // Returns the summed distance by which a bin's samples lie past a position, given that the last
  // sample lies `lead` past it. Samples before the position add nothing.
  TM_DEVICE float Excess(float lead) const {
    const float past = std::fmin(std::fmax(std::ceil(lead / gap_), 0.0f), samples_);
    return past * (lead - gap_ * (past - 1) / 2);
  }

  float from_;
  float length_;
  float samples_;
  float gap_;
};

// The arguments and the result of MaskTargets.
struct MaskTargetsArgs {
  // Returns the indices in EdgesOf at which each part of the region's object starts, and then the
  // index at which the last part ends.
  TM_DEVICE const int32_t* StartsOf(int64_t region) const {
    return starts + (images[region] * objects_per_image + objects[region]) * (parts + 1);
  }
  TM_DEVICE const maskrcnn::Corners* EdgesOf(int64_t region) const {
    return edges + images[region] * edges_per_image;
  }

  // Converts an edge from pixels of the image to pixels of the target for `box`.
  TM_DEVICE coco::FineEdge ToTargetPixels(maskrcnn::Corners box, maskrcnn::Corners edge) const {
    const float scale_x = side / std::fmax(box.x1 - box.x0, 1.0f);
    const float scale_y = side / std::fmax(box.y1 - box.y0, 1.0f);
    return {(edge.x0 - box.x0) * scale_x, (edge.y0 - box.y0) * scale_y,
            (edge.x1 - box.x0) * scale_x, (edge.y1 - box.y0) * scale_y};
  }

  // `filled` has a bit for each row.
  TM_DEVICE void WriteColumn(int64_t region, int column, uint64_t filled) const {
    for (int row = 0; row < side; ++row) {
      targets[(region * side + row) * side + column] = filled >> row & 1;
    }
  }

  int64_t regions;
  int side;
  int64_t edges_per_image;
  int64_t objects_per_image;
  int parts;
  const maskrcnn::Corners* edges;
  const int32_t* starts;
  const maskrcnn::Corners* boxes;
  const int64_t* images;
  const int64_t* objects;
  float* targets;
};

// A thread for each column of each target.
struct RasterizeTargets {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int64_t region = index / args.side;
    if (region >= args.regions) return;
    const int column = index % args.side;
    const int32_t* starts = args.StartsOf(region);
    const maskrcnn::Corners* edges = args.EdgesOf(region);
    const maskrcnn::Corners box = args.boxes[region];
    uint64_t filled = 0;
    for (int part = 0; part < args.parts; ++part) {
      uint64_t inside = 0;
      for (int i = starts[part]; i < starts[part + 1]; ++i) {
        const coco::FineEdge edge = args.ToTargetPixels(box, edges[i]);
        if (column < edge.first_column() || column >= edge.end_column()) continue;
        inside ^= ~uint64_t{0} << edge.RowAt(column, args.side);
      }
      filled |= inside;
    }
    args.WriteColumn(region, column, filled);
  }

  MaskTargetsArgs args;
};

// A thread for each pixel of each target.
struct AverageTargets {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int64_t region = index / (args.side * args.side);
    if (region >= args.regions) return;
    const int row = index / args.side % args.side;
    const int column = index % args.side;
    const maskrcnn::Corners box = args.boxes[region];
    const SampledAxis rows(box.y0, box.y1, args.side);
    const SampledAxis columns(box.x0, box.x1, args.side);
    const int32_t* starts = args.StartsOf(region);
    const maskrcnn::Corners* edges = args.EdgesOf(region);
    float sum = 0;
    for (int i = starts[0]; i < starts[args.parts]; ++i) {
      const maskrcnn::Corners edge = edges[i];
      const float width = columns.ShareFrom(edge.x0, column) - columns.ShareFrom(edge.x1, column);
      if (width != 0) sum += width * rows.ShareFrom(edge.y0, row);
    }
    args.targets[index] = sum;
  }

  MaskTargetsArgs args;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_TARGETS_H_
