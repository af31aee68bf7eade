#ifndef TRAINMARK_COMMON_DATA_PNG_H_
#define TRAINMARK_COMMON_DATA_PNG_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/image.h"

namespace trainmark {

// DecodeImage for a PNG file. `choose` is called before any pixel is allocated, and may refuse.
absl::StatusOr<Image> DecodePng(std::string_view file,
                                absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose);

// `pixels` are RGB, row by row with no gaps. The size must not be empty.
std::string EncodePng(const uint8_t* pixels, ImageSize size);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_PNG_H_
