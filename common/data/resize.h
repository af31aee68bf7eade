// Bilinear resizing of images on the host.

#ifndef TRAINMARK_COMMON_DATA_RESIZE_H_
#define TRAINMARK_COMMON_DATA_RESIZE_H_

#include <cstdint>

#include "common/data/image.h"

namespace trainmark {

// A region of an image, in fractional pixels from the top left corner. It may reach past the
// image's edge, where the outermost pixels are repeated.
struct Window {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

// The region of an image to resize. The image is first cropped to `part`. `window` is relative to
// that crop, and never samples pixels outside it.
struct CropRegion {
  Rectangle part;
  Window window;
};

struct ResizeOptions {
  // If set, shrinking averages all the input pixels that an output pixel covers, as Pillow does.
  // Otherwise each output pixel blends the nearest four, as in TensorFlow.
  bool antialias = true;
  bool mirror = false;  // Flips the output left to right.
};

// Resizes the `window` of `image` to `size`. `output` is contiguous: [size.height, size.width, 3].
void Resize(const Image& image, const Window& window, ImageSize size, const ResizeOptions& options,
            uint8_t* output);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_RESIZE_H_
