#ifndef TRAINMARK_COMMON_KERNELS_PIXELS_H_
#define TRAINMARK_COMMON_KERNELS_PIXELS_H_

#include <vector>

#include "torch/types.h"

namespace trainmark {

// Turns bytes into a network's input: (pixels - mean) / deviation, flipped left to right where
// `mirror` is true.
//   pixels: [N, H, W, 3] uint8. mirror: [N] bool, or undefined. mean, deviation: [3] fp32.
// Returns [N, 3, H, W], channels-last. The twin gives fp32. The GPU's version makes one pass, and
// gives the type that autocast would convert that to.
torch::Tensor NormalizePixels(const torch::Tensor& pixels, const torch::Tensor& mirror,
                              const torch::Tensor& mean, const torch::Tensor& deviation);

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation);

// A `mean` or a `deviation` for those, from a range of three numbers.
template <typename Numbers>
torch::Tensor PerChannel(const Numbers& values, torch::Device device) {
  return torch::tensor(std::vector<float>(values.begin(), values.end()), device);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_PIXELS_H_
