// Decodes JPEG, PNG, WebP, TIFF, BMP, GIF and Netpbm files to the same RGB pixels as Pillow. The
// format is detected from the contents. Grey, palette and CMYK images are converted, alpha is
// dropped, and 16-bit samples are scaled to 8 bits. Colour profiles are ignored.

#ifndef TRAINMARK_COMMON_DATA_DECODE_H_
#define TRAINMARK_COMMON_DATA_DECODE_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"
#include "common/data/orientation.h"

namespace trainmark {

inline constexpr int64_t kMaxImagePixels = int64_t{1} << 28;

// Returns bad input unless `start`, the first 512 bytes of a file or more, has the signature of one
// of these formats.
absl::Status CheckImageSignature(std::string_view start);

// Decodes the bytes in `file`, and returns the crop that `choose` picks when it is given the
// image's size. With ExifTag::kApply, both the size and the crop refer to the upright image. Little
// of a JPEG is decoded beyond the crop, so damage elsewhere in the file may go unnoticed.
absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose,
                                  ExifTag tag = ExifTag::kApply);

// Decodes the whole image.
absl::StatusOr<Image> DecodeImage(std::string_view file, ExifTag tag = ExifTag::kApply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DECODE_H_
