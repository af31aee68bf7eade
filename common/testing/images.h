// Helpers for comparing decoded images in tests.

#ifndef TRAINMARK_COMMON_TESTING_IMAGES_H_
#define TRAINMARK_COMMON_TESTING_IMAGES_H_

#include "common/data/image.h"
#include "torch/types.h"

namespace trainmark {

// Returns a copy of the pixels as [height, width, 3] uint8.
inline torch::Tensor ToTensor(Image image) {
  return torch::from_blob(image.row(0), {image.size().height, image.size().width, 3},
                          {image.row_bytes(), 3, 1}, torch::kByte)
      .clone(torch::MemoryFormat::Contiguous);
}

// The largest difference in any channel of any pixel.
inline int MaxPixelDifference(const torch::Tensor& a, const torch::Tensor& b) {
  return (a.to(torch::kInt) - b.to(torch::kInt)).abs().max().item<int>();
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_IMAGES_H_
