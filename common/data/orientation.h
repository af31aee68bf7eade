// The EXIF tag by which a camera says how the stored pixels are to be turned for viewing.

#ifndef TRAINMARK_COMMON_DATA_ORIENTATION_H_
#define TRAINMARK_COMMON_DATA_ORIENTATION_H_

#include <string_view>

#include "common/data/image.h"

namespace trainmark {

// From the stored pixels to the upright ones: first mirror them, then exchange rows and columns.
struct Orientation {
  // That of a JPEG or PNG file. A tag that is absent or malformed turns nothing.
  static Orientation Of(std::string_view file);

  bool turns() const { return mirror_x || mirror_y || transpose; }
  ImageSize Upright(ImageSize stored) const {
    return transpose ? ImageSize{stored.height, stored.width} : stored;
  }
  // Where a `part` of the upright image lies among the stored pixels.
  Rectangle Stored(Rectangle part, ImageSize stored) const;
  Image Apply(Image stored) const;

  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;
};

// Viewers and labelling tools apply the tag. MLPerf's references ignore it.
enum class ExifTag { kApply, kIgnore };

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_ORIENTATION_H_
