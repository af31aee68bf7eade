// The GPU kernel of NormalizePixels.

#ifndef TRAINMARK_COMMON_KERNELS_PIXELS_GPU_H_
#define TRAINMARK_COMMON_KERNELS_PIXELS_GPU_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Mirrors, normalises and converts dense RGB images, with a block for each row.
template <typename T>
struct NormalizePixels {
  TM_DEVICE void Run(ThreadIndex place) const {
    const bool mirrored = mirror != nullptr && mirror[place.block / height];
    const int64_t row = int64_t{width} * place.block;
    for (int i = place.thread; i < channels * width; i += kThreads) {
      const int x = i / channels;
      const int channel = i % channels;
      float value = 0;
      if (channel < 3) {
        const float level = pixels[3 * (row + (mirrored ? width - 1 - x : x)) + channel];
        value = (level - mean[channel]) / deviation[channel];
      }
      Narrow(value, output[channels * row + i]);
    }
  }

  int channels;  // The number of output channels. Channels past the third are zero.
  int height;
  int width;
  const uint8_t* pixels;
  const bool* mirror;  // One flag for each image. May be null.
  const float* mean;
  const float* deviation;
  T* output;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_PIXELS_GPU_H_
