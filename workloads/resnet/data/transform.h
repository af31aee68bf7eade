// The crop, resize and flip that turn an image file into the network's uint8 input.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_TRANSFORM_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_TRANSFORM_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/random.h"
#include "common/data/image.h"
#include "common/data/orientation.h"
#include "common/data/resize.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// The transform of one sample. The host and the device decoder both take their crop from it.
class Transform {
 public:
  // With `random` the sample is augmented for training. `config` must outlive the transform.
  Transform(const InputConfig& config, std::optional<RandomStream> random);

  bool mirrored() const { return mirrored_; }
  CropRegion CropFor(ImageSize size) const;

  // Decodes and resizes on the host, into [size, size, 3] bytes at `output`. If `mirror` is false,
  // the caller must flip the image when mirrored() is true.
  absl::Status Apply(std::string_view file, bool mirror, uint8_t* output,
                     ExifTag tag = ExifTag::kApply) const;

 private:
  const InputConfig& config_;
  std::optional<RandomStream> random_;
  bool mirrored_;
};

// Returns a random crop as in RandomResizedCrop: it covers a fraction from `min_area` to 1 of the
// image, with an aspect ratio from 3:4 to 4:3. Returns the whole image if no such crop is found.
Rectangle RandomCrop(ImageSize size, double min_area, RandomStream& random);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_TRANSFORM_H_
