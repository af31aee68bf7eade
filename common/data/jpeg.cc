#include "common/data/jpeg.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "turbojpeg.h"

namespace trainmark {
namespace {

// Many sound photographs draw warnings, about stray bytes for instance. Only those that mean lost
// pixels count.
absl::Status Check(tjhandle decoder, int result) {
  if (result == 0) return absl::OkStatus();
  const std::string_view message = tj3GetErrorStr(decoder);
  const bool harmless = tj3GetErrorCode(decoder) == TJERR_WARNING &&
                        !absl::StrContainsIgnoreCase(message, "premature end") &&
                        !absl::StrContains(message, "bad Huffman code");
  return harmless ? absl::OkStatus() : BadInput("broken JPEG (%s)", message);
}

// The part to decode so that `wanted` comes out as it would from the whole image. Chroma is
// interpolated from its neighbours, and decoding can begin only at the edge of a block.
Rectangle Surroundings(const Rectangle& wanted, ImageSize size, int subsampling) {
  if (subsampling == TJSAMP_UNKNOWN) return {0, 0, size.width, size.height};
  constexpr int kMargin = 4;
  const int block = tjMCUWidth[subsampling];
  const int left = std::max(wanted.left - kMargin, 0) / block * block;
  const int right = std::min(wanted.left + wanted.width + kMargin, size.width);
  return {left, wanted.top, right - left, wanted.height};
}

// Photoshop stores the four inks inverted, and everyone else has followed.
void ConvertCmyk(const std::vector<uint8_t>& inks, uint8_t* rgb) {
  for (size_t pixel = 0; pixel < inks.size() / 4; ++pixel) {
    for (int i = 0; i < 3; ++i) {
      rgb[3 * pixel + i] = (inks[4 * pixel + i] * inks[4 * pixel + 3] + 127) / 255;
    }
  }
}

}  // namespace

absl::StatusOr<Image> DecodeJpeg(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle decoder = owner.get();
  if (decoder == nullptr) return absl::ResourceExhaustedError("out of memory");
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  TM_RETURN_IF_ERROR(Check(decoder, tj3DecompressHeader(decoder, bytes, file.size())));
  const ImageSize size = {tj3Get(decoder, TJPARAM_JPEGWIDTH), tj3Get(decoder, TJPARAM_JPEGHEIGHT)};
  if (size.width <= 0 || size.height <= 0) return BadInput("broken JPEG (it holds no image)");
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));

  const Rectangle part = Surroundings(wanted, size, tj3Get(decoder, TJPARAM_SUBSAMP));
  if (part.width < size.width || part.height < size.height) {
    const tjregion region = {part.left, part.top, part.width, part.height};
    TM_RETURN_IF_ERROR(Check(decoder, tj3SetCroppingRegion(decoder, region)));
  }
  Image image({part.width, part.height});
  const int colours = tj3Get(decoder, TJPARAM_COLORSPACE);
  if (colours == TJCS_CMYK || colours == TJCS_YCCK) {
    std::vector<uint8_t> inks(int64_t{4} * part.width * part.height);
    TM_RETURN_IF_ERROR(
        Check(decoder, tj3Decompress8(decoder, bytes, file.size(), inks.data(), 0, TJPF_CMYK)));
    ConvertCmyk(inks, image.row(0));
  } else {
    TM_RETURN_IF_ERROR(
        Check(decoder, tj3Decompress8(decoder, bytes, file.size(), image.row(0), 0, TJPF_RGB)));
  }
  image.Crop({wanted.left - part.left, wanted.top - part.top, wanted.width, wanted.height});
  return image;
}

}  // namespace trainmark
