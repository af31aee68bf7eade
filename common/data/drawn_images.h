#ifndef TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_
#define TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_

#include <string>

#include "common/data/image.h"

namespace trainmark {

enum class Encoding { kJpeg, kProgressiveJpeg, kGreyJpeg, kCmykJpeg, kPng };

// The file of a picture with sharp stripes in brightness and gentle waves in colour, for trying
// decoders where there is no data.
std::string DrawImage(ImageSize size, Encoding encoding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_
