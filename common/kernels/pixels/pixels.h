// Converts batches of 8-bit RGB images to a network's input.

#ifndef TRAINMARK_COMMON_KERNELS_PIXELS_PIXELS_H_
#define TRAINMARK_COMMON_KERNELS_PIXELS_PIXELS_H_

#include <vector>

#include "common/base/status.h"
#include "torch/types.h"

namespace trainmark {

// Computes (pixels - mean) / deviation, and flips each image left to right if its `mirror` flag is
// true.
//   pixels: [N, H, W, 3] uint8. mirror: [N] bool, or undefined. mean, deviation: [3] fp32.
// Returns [N, channels, H, W], channels-last, with zeros past the third channel. The reference
// returns fp32. The GPU version makes one pass, and returns autocast's type if autocast is on.
torch::Tensor NormalizePixels(const torch::Tensor& pixels, const torch::Tensor& mirror,
                              const torch::Tensor& mean, const torch::Tensor& deviation,
                              int channels = 3);

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation,
                                       int channels = 3);

// Returns the best number of channels for the input of a network's first convolution. cuDNN's fast
// kernels support four channels but not three.
int InputChannelsFor(torch::Device device);

// Checks that the `mean` and `deviation` of a configuration's `input` message have three values
// each.
template <typename Input>
absl::Status ValidatePerChannel(const Input& input) {
  if (input.mean_size() == 3 && input.deviation_size() == 3) return absl::OkStatus();
  return BadInput("input.mean and input.deviation need three values each: red, green and blue");
}

// Converts a range of three numbers to a `mean` or `deviation` tensor for NormalizePixels.
template <typename Numbers>
torch::Tensor PerChannel(const Numbers& values, torch::Device device) {
  return torch::tensor(std::vector<float>(values.begin(), values.end()), device);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_PIXELS_PIXELS_H_
