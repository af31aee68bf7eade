// EXIF orientation: the tag by which a camera says how to rotate or mirror the stored pixels for
// viewing.

#ifndef TRAINMARK_COMMON_DATA_ORIENTATION_H_
#define TRAINMARK_COMMON_DATA_ORIENTATION_H_

#include <string_view>

#include "common/data/image.h"

namespace trainmark {

// The transform from the stored pixels to the upright image: first mirror, and then transpose.
struct Orientation {
  // Reads the orientation from the bytes of a JPEG, PNG, WebP or TIFF file. An absent or malformed
  // tag gives the identity.
  static Orientation Of(std::string_view file);

  bool changes_pixels() const { return mirror_x || mirror_y || transpose; }
  ImageSize Upright(ImageSize stored) const {
    return transpose ? ImageSize{stored.height, stored.width} : stored;
  }
  // Maps `part`, a region of the upright image, to the same region of the stored pixels.
  Rectangle Stored(Rectangle part, ImageSize stored) const;
  Image Apply(Image stored) const;

  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;
};

// Whether to apply the orientation. Viewers and labelling tools do; the MLPerf references do not.
enum class ExifTag { kApply, kIgnore };

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_ORIENTATION_H_
