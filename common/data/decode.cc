#include "common/data/decode.h"

#include "common/base/status.h"
#include "common/data/jpeg.h"
#include "common/data/png.h"

namespace trainmark {

absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose) {
  const auto within_limit = [&](ImageSize size) -> absl::StatusOr<Rectangle> {
    if (int64_t{size.width} * size.height <= kMaxImagePixels) return choose(size);
    return BadInput("the image is %dx%d, above the limit of %d pixels", size.width, size.height,
                    kMaxImagePixels);
  };
  if (file.starts_with("\xFF\xD8\xFF")) return DecodeJpeg(file, within_limit);
  if (file.starts_with("\x89PNG")) return DecodePng(file, within_limit);
  if (file.empty()) return BadInput("the file is empty");
  return BadInput("the file is neither JPEG nor PNG");
}

absl::StatusOr<Image> DecodeImage(std::string_view file) {
  return DecodeImage(file, [](ImageSize size) { return Rectangle{0, 0, size.width, size.height}; });
}

}  // namespace trainmark
