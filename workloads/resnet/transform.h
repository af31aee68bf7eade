// From an image file to the bytes of the network's input.

#ifndef TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_
#define TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_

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

// How the network sees one sample, wherever its pixels are worked on.
class Transform {
 public:
  // With `random` the sample is augmented for training. `config` must outlive the transform.
  Transform(const InputConfig& config, std::optional<RandomStream> random);

  bool mirrored() const { return mirrored_; }
  Cut CutOf(ImageSize size) const;

  // Decodes and resizes on the host, into [size, size, 3] bytes. Without `mirror`, it leaves that
  // to the caller.
  absl::Status Apply(std::string_view file, bool mirror, uint8_t* output,
                     ExifTag tag = ExifTag::kApply) const;

 private:
  const InputConfig& config_;
  std::optional<RandomStream> random_;
  bool mirrored_;
};

// A part with between `min_area` and all of the pixels, from 3:4 to 4:3 in shape. It is the whole
// image if that has no such part.
Rectangle RandomCrop(ImageSize size, double min_area, RandomStream& random);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_TRANSFORM_H_
