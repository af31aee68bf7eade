// Decodes JPEG and PNG, told apart by their content, to the RGB that Pillow gives. Grey, palette
// and CMYK are converted, alpha is dropped, and 16-bit samples are scaled. EXIF orientation and
// colour profiles are ignored.

#ifndef TRAINMARK_COMMON_DATA_DECODE_H_
#define TRAINMARK_COMMON_DATA_DECODE_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

inline constexpr int64_t kMaxImagePixels = int64_t{1} << 28;

// Returns the part of the image that `choose` picks, given its size. Of a JPEG little else is
// decoded, so damage elsewhere in the file may go unseen.
absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose);

absl::StatusOr<Image> DecodeImage(std::string_view file);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DECODE_H_
