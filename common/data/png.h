// Decodes and encodes PNG files with libpng.

#ifndef TRAINMARK_COMMON_DATA_PNG_H_
#define TRAINMARK_COMMON_DATA_PNG_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// The PNG part of DecodeImage. `choose` is called before any pixels are allocated, and may return
// an error to reject the image.
absl::StatusOr<Image> DecodePng(std::string_view file,
                                absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

// Returns the bytes of a PNG file. `pixels` is contiguous RGB, [height, width, 3], and must not be
// empty.
std::string EncodePng(const uint8_t* pixels, ImageSize size);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_PNG_H_
