// The GPU kernel that resizes a batch of decoded images. It matches Resize in common/data/resize.h.

#ifndef TRAINMARK_WORKLOADS_RESNET_KERNELS_GPU_RESIZE_H_
#define TRAINMARK_WORKLOADS_RESNET_KERNELS_GPU_RESIZE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::gpu {

// One axis of a bilinear resize: a triangle filter around each output's centre, clipped to the
// input.
struct Axis {
  struct Triangle {
    TM_DEVICE float Weight(int input) const {
      return std::max(radius - std::abs(input - centre), 0.0f);
    }

    float centre;
    float radius;
    int first;
    int last;
  };

  TM_DEVICE Triangle Around(int output, bool antialias) const {
    const float radius = antialias ? std::max(step, 1.0f) : 1;
    const float centre = std::clamp(start + (output + 0.5f) * step - 0.5f, 0.0f, inputs - 1.0f);
    return {centre, radius, std::max(static_cast<int>(std::floor(centre - radius)) + 1, 0),
            std::min(static_cast<int>(centre + radius), inputs - 1)};
  }

  int inputs;   // The input's length in pixels.
  float start;  // The start of the window, in input pixels.
  float step;   // Input pixels per output pixel.
};

// Resizes RGB images of different sizes to one size. Each block computes one row of the output.
struct ResizeImages {
  static constexpr int kCapacity = 64;

  struct Source {
    const uint8_t* pixels;
    int64_t row_bytes;
    Axis rows;
    Axis columns;
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    const Source& source = sources[place.block / height];
    const Axis::Triangle down = source.rows.Around(place.block % height, antialias);
    for (int column = place.thread; column < width; column += kThreads) {
      const Axis::Triangle across = source.columns.Around(column, antialias);
      float sums[3] = {};
      float total = 0;
      for (int y = down.first; y <= down.last; ++y) {
        for (int x = across.first; x <= across.last; ++x) {
          const float weight = down.Weight(y) * across.Weight(x);
          const uint8_t* pixel = source.pixels + y * source.row_bytes + 3 * x;
          for (int i = 0; i < 3; ++i) sums[i] += weight * pixel[i];
          total += weight;
        }
      }
      uint8_t* pixel = output + 3 * (int64_t{place.block} * width + column);
      for (int i = 0; i < 3; ++i) pixel[i] = std::min(sums[i] / total + 0.5f, 255.0f);
    }
  }

  Source sources[kCapacity];
  int height;
  int width;
  bool antialias;
  uint8_t* output;  // Contiguous [N, height, width, 3].
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_RESNET_KERNELS_GPU_RESIZE_H_
