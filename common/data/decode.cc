#include "common/data/decode.h"

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/jpeg.h"
#include "common/data/png.h"

namespace trainmark {

bool HasImageSignature(std::string_view start) {
  return start.starts_with("\xFF\xD8\xFF") || start.starts_with("\x89PNG");
}

absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose, ExifTag tag) {
  if (file.empty()) return BadInput("the file is empty");
  if (!HasImageSignature(file)) return BadInput("the file is neither JPEG nor PNG");
  const Orientation orientation = tag == ExifTag::kApply ? Orientation::Of(file) : Orientation();
  const auto choose_stored = [&](ImageSize size) -> absl::StatusOr<Rectangle> {
    if (int64_t{size.width} * size.height > kMaxImagePixels) {
      return BadInput("the image is %dx%d, above the limit of %d pixels", size.width, size.height,
                      kMaxImagePixels);
    }
    return orientation.Stored(choose(orientation.Upright(size)), size);
  };
  TM_ASSIGN_OR_RETURN(Image image,
                      (file.starts_with('\xFF') ? DecodeJpeg : DecodePng)(file, choose_stored));
  return orientation.Apply(std::move(image));
}

absl::StatusOr<Image> DecodeImage(std::string_view file, ExifTag tag) {
  const auto whole = [](ImageSize size) { return Rectangle{0, 0, size.width, size.height}; };
  return DecodeImage(file, whole, tag);
}

}  // namespace trainmark
