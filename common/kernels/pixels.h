#ifndef TRAINMARK_COMMON_KERNELS_PIXELS_H_
#define TRAINMARK_COMMON_KERNELS_PIXELS_H_

#include <vector>

#include "common/base/status.h"
#include "torch/types.h"

namespace trainmark {

// Turns bytes into a network's input: (pixels - mean) / deviation, flipped left to right where
// `mirror` is true.
//   pixels: [N, H, W, 3] uint8. mirror: [N] bool, or undefined. mean, deviation: [3] fp32.
// Returns [N, channels, H, W], channels-last, with zeros past the third channel. The reference
// gives fp32. The GPU's version makes one pass, and gives the type that autocast would convert that
// to.
torch::Tensor NormalizePixels(const torch::Tensor& pixels, const torch::Tensor& mirror,
                              const torch::Tensor& mean, const torch::Tensor& deviation,
                              int channels = 3);

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation,
                                       int channels = 3);

// What a network's first convolution is best given. cuDNN's fast kernels take four channels and not
// three.
int InputChannelsFor(torch::Device device);

// For a configuration's `input`, which has `mean` and `deviation`.
template <typename Input>
absl::Status ValidatePerChannel(const Input& input) {
  if (input.mean_size() == 3 && input.deviation_size() == 3) return absl::OkStatus();
  return BadInput("input.mean and input.deviation need three values each: red, green and blue");
}

// A `mean` or a `deviation` for NormalizePixels, from a range of three numbers.
template <typename Numbers>
torch::Tensor PerChannel(const Numbers& values, torch::Device device) {
  return torch::tensor(std::vector<float>(values.begin(), values.end()), device);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_PIXELS_H_
