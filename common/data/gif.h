// Decodes the first frame of a GIF file with giflib.

#ifndef TRAINMARK_COMMON_DATA_GIF_H_
#define TRAINMARK_COMMON_DATA_GIF_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// The part of DecodeImage for GIF. `choose` is called before any pixels are allocated, and may
// return an error to reject the image.
absl::StatusOr<Image> DecodeGif(std::string_view file,
                                absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_GIF_H_
