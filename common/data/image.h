// An RGB image in host memory, and the types that describe its geometry.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_H_
#define TRAINMARK_COMMON_DATA_IMAGE_H_

#include <algorithm>
#include <cstdint>
#include <memory>

namespace trainmark {

struct ImageSize {
  bool operator==(const ImageSize&) const = default;

  int width = 0;
  int height = 0;
};

// A region of an image, in whole pixels from the top left corner.
struct Rectangle {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

// 8-bit RGB pixels, laid out as [height, width, 3]. Rows are row_bytes() apart, which after Crop
// may be more than 3 * width.
class Image {
 public:
  Image() = default;
  // The pixels are not initialised.
  explicit Image(ImageSize size)
      : size_(size),
        row_bytes_(int64_t{3} * size.width),
        storage_(std::make_unique_for_overwrite<uint8_t[]>(row_bytes_ * size.height)),
        first_(storage_.get()) {}

  // Copies `part` of an image that has `width` pixels of four bytes in each row, and drops alpha.
  static Image FromRgba(const uint8_t* rgba, int64_t width, const Rectangle& part) {
    Image image({part.width, part.height});
    for (int y = 0; y < part.height; ++y) {
      const uint8_t* from = rgba + 4 * ((part.top + y) * width + part.left);
      for (int x = 0; x < part.width; ++x) std::copy_n(from + 4 * x, 3, image.row(y) + 3 * x);
    }
    return image;
  }

  ImageSize size() const { return size_; }
  int64_t row_bytes() const { return row_bytes_; }
  uint8_t* row(int y) { return first_ + y * row_bytes_; }
  const uint8_t* row(int y) const { return first_ + y * row_bytes_; }

  // Keeps only `part`, without copying.
  void Crop(const Rectangle& part) {
    first_ = row(part.top) + 3 * part.left;
    size_ = {part.width, part.height};
  }

 private:
  ImageSize size_;
  int64_t row_bytes_ = 0;
  std::unique_ptr<uint8_t[]> storage_;
  uint8_t* first_ = nullptr;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_H_
