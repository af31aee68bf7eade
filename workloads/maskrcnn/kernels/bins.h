// The sampling positions and bilinear weights of RoIAlign, shared by the CPU loops and the GPU
// kernels.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_BINS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_BINS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::maskrcnn {

// Along one axis, a sample interpolates between two neighbouring pixels. The weights of all samples
// in a bin add up to 1, unless some lie outside the level.
struct Tap {
  int low;
  int high;
  float low_weight;
  float high_weight;
};

// The bins along one axis of a region, on a level that has `size` pixels along that axis.
struct BinAxis {
  TM_DEVICE Tap At(int bin, int sample) const {
    const float position = start + bin * length + (sample + 0.5f) * length / samples;
    const float share = position >= -1 && position <= size ? 1.0f / samples : 0;
    const float within = std::fmin(std::fmax(position, 0.0f), size - 1.0f);
    const int low = static_cast<int>(within);
    return {low, std::min(low + 1, size - 1), (low + 1 - within) * share, (within - low) * share};
  }

  TM_DEVICE float WeightOf(int pixel, int bin) const {
    float weight = 0;
    for (int sample = 0; sample < samples; ++sample) {
      const Tap tap = At(bin, sample);
      weight += (tap.low == pixel ? tap.low_weight : 0) + (tap.high == pixel ? tap.high_weight : 0);
    }
    return weight;
  }

  // No bin outside [FirstBin(first), EndBin(last)) reads any of the pixels from first to last.
  TM_DEVICE int FirstBin(int pixel) const { return BinAt(pixel - 1, 0); }
  TM_DEVICE int EndBin(int pixel) const { return BinAt(pixel + 1, 1); }
  TM_DEVICE bool Reaches(int first, int last) const {
    return start <= last + 1 && start + bins * length >= first - 1;
  }

  TM_DEVICE int BinAt(int position, int after) const {
    return static_cast<int>(
        std::fmin(std::fmax((position - start) / length + after, 0.0f), 1.0f * bins));
  }

  float start;
  float length;  // The length of one bin, in pixels of the level.
  int bins;
  int samples;
  int size;
};

// One level of the pyramid, or its gradient: [images, height, width, channels].
struct LevelView {
  void* data;
  int height;
  int width;
  float scale;  // Pixels of the level per pixel of the image.
};

// The fields of Regions (see roi_align.h) as raw pointers.
struct RegionsView {
  TM_DEVICE BinAxis Rows(int region, const LevelView& level) const {
    return Axis(boxes[region].y0, boxes[region].y1, level.scale, level.height);
  }
  TM_DEVICE BinAxis Columns(int region, const LevelView& level) const {
    return Axis(boxes[region].x0, boxes[region].x1, level.scale, level.width);
  }
  TM_DEVICE BinAxis Axis(float from, float to, float scale, int size) const {
    return {from * scale, std::fmax(to * scale - from * scale, 1.0f) / bins, bins, samples, size};
  }

  int count;
  int bins;
  int samples;
  const Corners* boxes;
  const int64_t* images;
  const int64_t* levels;
  // Used only in the backward pass: the index of each image's first region, and then `count`.
  const int64_t* starts;
  void* pooled;  // The output or its gradient: [count, bins, bins, channels].
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_BINS_H_
