// The heads take the selected boxes of all images as one list of R rows. On a GPU the list has a
// fixed length and includes masked padding, since counting the boxes would wait for the device. On
// a CPU the padding is dropped.
//
//   const Rows rows(Sample(matches, quota, key));
//   const torch::Tensor boxes = rows.Gather(candidates);  // From [N, A, 4] to [R, 4].
//   return rows.Mean(LossOfEach(boxes));

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Rows {
  // chosen: [N, S] int64, the indices of the selected boxes within their images, or -1 for padding.
  // There is always at least one row, though it may be padding.
  explicit Rows(const torch::Tensor& chosen);

  // values: [N, A, ...], or [1, A, ...] if all images share them. Returns [R, ...].
  torch::Tensor Gather(const torch::Tensor& values) const;

  // Returns the mean of `values`, [R], over the valid rows, or zero if there are none.
  torch::Tensor Mean(const torch::Tensor& values) const;

  // Each is [R].
  torch::Tensor images;
  torch::Tensor indices;  // The box's index within its image. Zero for padding.
  torch::Tensor valid;    // False for padding.
};

// Returns [R, count] fp32. Multiplying by it selects one of several outputs, and unlike a gather
// needs no atomic additions in the backward pass.
inline torch::Tensor OneHot(const torch::Tensor& numbers, int64_t count) {
  return (numbers.unsqueeze(1) == torch::arange(count, numbers.options())).to(torch::kFloat);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ROWS_H_
