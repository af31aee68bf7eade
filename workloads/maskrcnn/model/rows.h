// The heads take the boxes of all images as one list of rows. On a GPU it has a fixed length and
// masked padding, since counting would wait for the device. On a CPU the padding is dropped.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Rows {
  // chosen: [N, S] int64, the places of boxes within their images, or -1. There is at least one
  // row, though it may be padding.
  explicit Rows(const torch::Tensor& chosen);

  // values: [N, A, ...], or [1, A, ...] for all images. Returns [R, ...].
  torch::Tensor From(const torch::Tensor& values) const;

  // Of `values`, [R], over the rows that are no padding. Zero if there are none.
  torch::Tensor Mean(const torch::Tensor& values) const;

  // Each is [R].
  torch::Tensor images;
  torch::Tensor places;  // Zero for padding.
  torch::Tensor real;    // False for padding.
};

// [R, count] fp32. A product with it picks one of several outputs, and has a gradient that needs no
// atomic sums.
inline torch::Tensor OneHot(const torch::Tensor& numbers, int64_t count) {
  return (numbers.unsqueeze(1) == torch::arange(count, numbers.options())).to(torch::kFloat);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_
