#include "common/data/jpeg.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "jpeglib.h"
// This needs what jpeglib.h defines.
#include "jerror.h"

namespace trainmark {
namespace {

// Photoshop stores the four inks inverted, and other programs follow it.
void ConvertCmyk(const std::vector<uint8_t>& inks, uint8_t* rgb) {
  for (size_t pixel = 0; pixel < inks.size() / 4; ++pixel) {
    for (int i = 0; i < 3; ++i) {
      rgb[3 * pixel + i] = (inks[4 * pixel + i] * inks[4 * pixel + 3] + 127) / 255;
    }
  }
}

// This uses the libjpeg API because the TurboJPEG API reports only the first warning. A harmless
// warning would then hide a later one about a truncated file.
class JpegReader {
 public:
  JpegReader() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = OnError;
    errors_.emit_message = OnWarning;
    jpeg_.client_data = this;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  absl::StatusOr<ImageSize> ReadSize(std::string_view file) {
    TM_RETURN_IF_ERROR(Try([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(file.data()), file.size());
      jpeg_read_header(&jpeg_, /*require_image=*/TRUE);
    }));
    return ImageSize{static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height)};
  }

  absl::StatusOr<Image> ReadPixels(const Rectangle& wanted) {
    // Chroma is interpolated from neighbouring pixels, so a margin is needed for the crop's edges
    // to match the whole image. libjpeg widens the margin further, to a block boundary.
    constexpr int kMargin = 4;
    JDIMENSION left = std::max(wanted.left - kMargin, 0);
    JDIMENSION width =
        std::min<int>(wanted.left + wanted.width + kMargin, jpeg_.image_width) - left;
    const bool cmyk = jpeg_.out_color_space == JCS_CMYK;
    if (!cmyk) jpeg_.out_color_space = JCS_RGB;
    TM_RETURN_IF_ERROR(Try([&] {
      jpeg_start_decompress(&jpeg_);
      if (width < jpeg_.image_width) jpeg_crop_scanline(&jpeg_, &left, &width);
      if (wanted.top > 0) jpeg_skip_scanlines(&jpeg_, wanted.top);
    }));

    Image image({static_cast<int>(width), wanted.height});
    std::vector<uint8_t> inks(cmyk ? 4 * width : 0);
    TM_RETURN_IF_ERROR(Try([&] {
      for (int y = 0; y < wanted.height; ++y) {
        uint8_t* row = cmyk ? inks.data() : image.row(y);
        jpeg_read_scanlines(&jpeg_, &row, 1);
        if (cmyk) ConvertCmyk(inks, image.row(y));
      }
    }));
    image.Crop({wanted.left - static_cast<int>(left), 0, wanted.width, wanted.height});
    return image;
  }

 private:
  // libjpeg reports an error with a longjmp out of `calls`, which therefore must not own anything
  // that has a destructor.
  template <typename Calls>
  absl::Status Try(Calls calls) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
    if (setjmp(on_error_) != 0) return BadInput("broken JPEG (%s)", message_);
    calls();
    return absl::OkStatus();
  }

  [[noreturn]] static void OnError(j_common_ptr jpeg) {
    auto& reader = *static_cast<JpegReader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, reader.message_);
    std::longjmp(reader.on_error_, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
  }

  // Many good photographs cause warnings, about stray bytes for instance. Only warnings that mean
  // lost pixels are treated as errors.
  static void OnWarning(j_common_ptr jpeg, int /*level*/) {
    const int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE) {
      OnError(jpeg);
    }
  }

  jpeg_decompress_struct jpeg_ = {};
  jpeg_error_mgr errors_ = {};
  std::jmp_buf on_error_ = {};
  char message_[JMSG_LENGTH_MAX] = {};
};

}  // namespace

absl::StatusOr<Image> DecodeJpeg(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  JpegReader reader;
  TM_ASSIGN_OR_RETURN(const ImageSize size, reader.ReadSize(file));
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));
  return reader.ReadPixels(wanted);
}

}  // namespace trainmark
