// Decodes WebP files with libwebp.

#ifndef TRAINMARK_COMMON_DATA_WEBP_H_
#define TRAINMARK_COMMON_DATA_WEBP_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// The WebP part of DecodeImage. An animation gives its first frame. `choose` is called before any
// pixels are allocated, and may return an error to reject the image.
absl::StatusOr<Image> DecodeWebp(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_WEBP_H_
