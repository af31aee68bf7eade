#ifndef TRAINMARK_COMMON_DATA_JPEG_H_
#define TRAINMARK_COMMON_DATA_JPEG_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// DecodeImage for a JPEG file. `choose` is called before any pixel is allocated, and may refuse.
absl::StatusOr<Image> DecodeJpeg(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_JPEG_H_
