// Decodes BMP and Netpbm (PBM, PGM and PPM) files with Leptonica.

#ifndef TRAINMARK_COMMON_DATA_BITMAP_H_
#define TRAINMARK_COMMON_DATA_BITMAP_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// The part of DecodeImage for these formats. `choose` is called
// before any pixels are allocated, and may return an error to reject the image.
absl::StatusOr<Image> DecodeBitmap(std::string_view file,
                                   absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_BITMAP_H_
