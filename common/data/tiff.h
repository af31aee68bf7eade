// Decodes TIFF files with libtiff.

#ifndef TRAINMARK_COMMON_DATA_TIFF_H_
#define TRAINMARK_COMMON_DATA_TIFF_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// The TIFF part of DecodeImage. It gives the first page as it is stored, whatever its orientation.
// `choose` is called before any pixels are allocated, and may return an error to reject the image.
absl::StatusOr<Image> DecodeTiff(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_TIFF_H_
