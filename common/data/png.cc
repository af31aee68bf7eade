#include "common/data/png.h"

#include <png.h>

#include <csetjmp>
#include <string>

#include "absl/log/absl_check.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view file)
      : unread_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, OnError,
                                    [](png_structp, png_const_charp /*warning*/) {})),
        info_(png_create_info_struct(png_)) {
    png_set_read_fn(png_, this, OnRead);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::StatusOr<ImageSize> ReadSize() {
    if (info_ == nullptr) return absl::ResourceExhaustedError("out of memory");
    TM_RETURN_IF_ERROR(Try([&] { png_read_info(png_, info_); }));
    return ImageSize{static_cast<int>(png_get_image_width(png_, info_)),
                     static_cast<int>(png_get_image_height(png_, info_))};
  }

  absl::Status ReadPixels(Image& image) {
    return Try([&] {
      png_set_expand(png_);
      png_set_scale_16(png_);
      png_set_strip_alpha(png_);
      png_set_gray_to_rgb(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      for (int pass = 0; pass < passes; ++pass) {
        for (int y = 0; y < image.size().height; ++y) png_read_row(png_, image.row(y), nullptr);
      }
    });
  }

 private:
  // libpng reports an error with a longjmp out of `calls`, which therefore must not own anything
  // that has a destructor.
  template <typename Calls>
  absl::Status Try(Calls calls) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
    if (setjmp(png_jmpbuf(png_)) != 0) return BadInput("broken PNG (%s)", error_);
    calls();
    return absl::OkStatus();
  }

  static void OnError(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void OnRead(png_structp png, png_bytep out, size_t size) {
    std::string_view& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
    if (unread.size() < size) png_error(png, "the file ends early");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), size));
  }

  std::string_view unread_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

absl::StatusOr<Image> DecodePng(std::string_view file,
                                absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  PngReader reader(file);
  TM_ASSIGN_OR_RETURN(const ImageSize size, reader.ReadSize());
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));
  Image image(size);
  TM_RETURN_IF_ERROR(reader.ReadPixels(image));
  image.Crop(wanted);
  return image;
}

std::string EncodePng(const uint8_t* pixels, ImageSize size) {
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = static_cast<png_uint_32>(size.width),
                     .height = static_cast<png_uint_32>(size.height),
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(bytes, '\0');
  ABSL_CHECK(png_image_write_to_memory(&image, file.data(), &bytes, 0, pixels, 0, nullptr))
      << image.message;
  file.resize(bytes);
  return file;
}

}  // namespace trainmark
