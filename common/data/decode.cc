#include "common/data/decode.h"

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/bitmap.h"
#include "common/data/gif.h"
#include "common/data/jpeg.h"
#include "common/data/png.h"
#include "common/data/tiff.h"
#include "common/data/webp.h"
#include "common/formats/foreign.h"

namespace trainmark {
namespace {

using std::string_view_literals::operator""sv;

// Returns the decoder for a file that begins with `start`, or null.
decltype(&DecodeJpeg) DecoderFor(std::string_view start) {
  const auto has = [&](auto... signatures) { return (start.starts_with(signatures) || ...); };
  if (has("\xFF\xD8\xFF")) return DecodeJpeg;
  if (has("\x89PNG")) return DecodePng;
  if (has("RIFF") && start.size() >= 12 && start.substr(8, 4) == "WEBP") return DecodeWebp;
  if (has("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return DecodeTiff;
  if (has("GIF8")) return DecodeGif;
  if (has("BM", "P1", "P2", "P3", "P4", "P5", "P6")) return DecodeBitmap;
  return nullptr;
}

}  // namespace

absl::Status CheckImageSignature(std::string_view start) {
  if (start.empty()) return BadInput("the file is empty");
  if (DecoderFor(start) != nullptr) return absl::OkStatus();
  TM_RETURN_IF_ERROR(RefuseForeignImage(start));
  return BadInput("it is not JPEG, PNG, WebP, TIFF, BMP, GIF or Netpbm");
}

absl::StatusOr<Image> DecodeImage(std::string_view file,
                                  absl::FunctionRef<Rectangle(ImageSize)> choose, ExifTag tag) {
  TM_RETURN_IF_ERROR(CheckImageSignature(file));
  const Orientation orientation = tag == ExifTag::kApply ? Orientation::Of(file) : Orientation();
  const auto choose_stored = [&](ImageSize size) -> absl::StatusOr<Rectangle> {
    if (size.width < 1 || size.height < 1) return BadInput("broken image (it has no pixels)");
    if (int64_t{size.width} * size.height > kMaxImagePixels) {
      return BadInput("the image is %dx%d, above the limit of %d pixels", size.width, size.height,
                      kMaxImagePixels);
    }
    return orientation.Stored(choose(orientation.Upright(size)), size);
  };
  TM_ASSIGN_OR_RETURN(Image image, DecoderFor(file)(file, choose_stored));
  return orientation.Apply(std::move(image));
}

absl::StatusOr<Image> DecodeImage(std::string_view file, ExifTag tag) {
  const auto whole = [](ImageSize size) { return Rectangle{0, 0, size.width, size.height}; };
  return DecodeImage(file, whole, tag);
}

}  // namespace trainmark
