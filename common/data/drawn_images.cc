#include "common/data/drawn_images.h"

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "absl/log/absl_check.h"
#include "jpeglib.h"
#include "png.h"

namespace trainmark {
namespace {

std::vector<uint8_t> Draw(ImageSize size, int channels) {
  std::vector<uint8_t> levels;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        levels.push_back(128 + 60 * std::sin(0.9 * x + 0.4 * y) +
                         40 * std::sin(0.02 * (x - y) + 2 * channel));
      }
    }
  }
  return levels;
}

std::string DrawPng(ImageSize size) {
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = static_cast<uint32_t>(size.width),
                   .height = static_cast<uint32_t>(size.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(length, '\0');
  ABSL_CHECK(
      png_image_write_to_memory(&png, file.data(), &length, 0, Draw(size, 3).data(), 0, nullptr));
  return file.substr(0, length);
}

}  // namespace

std::string DrawImage(ImageSize size, Encoding encoding) {
  if (encoding == Encoding::kPng) return DrawPng(size);
  const bool grey = encoding == Encoding::kGreyJpeg;
  const bool cmyk = encoding == Encoding::kCmykJpeg;
  jpeg_error_mgr errors = {};
  jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  uint8_t* bytes = nullptr;
  size_t length = 0;
  jpeg_mem_dest(&jpeg, &bytes, &length);
  jpeg.image_width = size.width;
  jpeg.image_height = size.height;
  jpeg.input_components = grey ? 1 : cmyk ? 4 : 3;
  jpeg.in_color_space = grey ? JCS_GRAYSCALE : cmyk ? JCS_CMYK : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  if (encoding == Encoding::kProgressiveJpeg) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, /*write_all_tables=*/TRUE);
  std::vector<uint8_t> levels = Draw(size, jpeg.input_components);
  for (int y = 0; y < size.height; ++y) {
    uint8_t* row = &levels[y * size.width * jpeg.input_components];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + length);
  std::free(bytes);
  return file;
}

}  // namespace trainmark
