// Decodes JPEG and PNG, told apart by their content, to the RGB that Pillow gives. Grey, palette
// and CMYK are converted, alpha is dropped, and 16-bit samples are scaled. Colour profiles are
// ignored.

#ifndef TRAINMARK_COMMON_DATA_DECODE_H_
#define TRAINMARK_COMMON_DATA_DECODE_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"
#include "common/data/orientation.h"

namespace trainmark {

inline constexpr int64_t kMaxImagePixels = int64_t{1} << 28;

// Whether a file that starts with these bytes is meant to be an image that can be decoded.
bool StartsAsImage(std::string_view start);

// Returns the part of the image that `choose` picks, given its size. With the tag applied, both are
// those of the upright image. Of a JPEG little else is decoded, so damage elsewhere in the file may
// go unseen.
absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose,
                                  ExifTag tag = ExifTag::kApply);

absl::StatusOr<Image> DecodeImage(std::string_view file, ExifTag tag = ExifTag::kApply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DECODE_H_
