// From an image file to the network's input. The host crops and resizes bytes, and the device
// normalises them.

#ifndef TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_
#define TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/random.h"
#include "common/data/image.h"
#include "torch/types.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// Both write [size, size, 3] bytes to `output`.
absl::Status TransformForTraining(std::string_view file, const InputConfig& config,
                                  RandomStream random, uint8_t* output);
absl::Status TransformForEvaluation(std::string_view file, const InputConfig& config,
                                    uint8_t* output);

// A part with between `min_area` and all of the pixels, from 3:4 to 4:3 in shape. It is the whole
// image if that has no such part.
Rectangle RandomCrop(ImageSize size, double min_area, RandomStream& random);

class Normalizer {
 public:
  Normalizer(const InputConfig& config, torch::Device device);

  // pixels: [N, size, size, 3] uint8. Returns [N, 3, size, size] fp32, channels-last.
  torch::Tensor operator()(const torch::Tensor& pixels) const;

 private:
  // [size, 3]. A whole row of pixels at a time vectorises, where three channels would not.
  torch::Tensor mean_;
  torch::Tensor deviation_;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_
