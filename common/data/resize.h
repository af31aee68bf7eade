#ifndef TRAINMARK_COMMON_DATA_RESIZE_H_
#define TRAINMARK_COMMON_DATA_RESIZE_H_

#include <cstdint>

#include "common/data/image.h"

namespace trainmark {

// A part of an image, measured from its corner in pixels. It may reach past the edge, where the
// outermost pixels repeat.
struct Window {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

// What is kept of an image: a window on a part, as if there were nothing outside that part.
struct Cut {
  Rectangle part;
  Window window;
};

struct ResizeOptions {
  // When shrinking, averages all the pixels that fall together, as Pillow does. Without it each
  // output blends the nearest four, as TensorFlow does.
  bool antialias = true;
  bool mirror = false;
};

// Bilinear. `output` is dense: [size.height, size.width, 3].
void Resize(const Image& image, const Window& window, ImageSize size, const ResizeOptions& options,
            uint8_t* output);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_RESIZE_H_
