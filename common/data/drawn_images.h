// Synthetic image files, for exercising decoders when there is no data set.

#ifndef TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_
#define TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_

#include <string>

#include "common/data/image.h"

namespace trainmark {

enum class Encoding { kJpeg, kProgressiveJpeg, kGreyJpeg, kCmykJpeg, kPng };

// Returns the bytes of an image file that shows sharp stripes in brightness and gentle waves in
// colour.
std::string DrawImage(ImageSize size, Encoding encoding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DRAWN_IMAGES_H_
