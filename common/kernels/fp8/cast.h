// Converts a matrix to FP8 with one scale, which maps its largest magnitude to the format's. The
// scale comes from the matrix itself and not from earlier steps, so there is no state to save.

#ifndef TRAINMARK_COMMON_KERNELS_FP8_CAST_H_
#define TRAINMARK_COMMON_KERNELS_FP8_CAST_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// LibTorch's scaled product needs its inner size and its columns to be multiples of this.
inline constexpr int64_t kFp8Multiple = 16;

// An [R, C] matrix in FP8. The product needs both operands contiguous along the dimension that it
// sums over, so some products take the transpose.
struct Fp8Matrix {
  torch::Tensor values;      // [R, C], or undefined.
  torch::Tensor transposed;  // [C, R rounded up to kFp8Multiple with zeros], or undefined.
  torch::Tensor largest;     // The fp32 scalar from which the scale follows.
  torch::Tensor scale;       // The fp32 scalar that multiplies the values back.
};

struct Fp8Cast {
  torch::Dtype type;  // kFloat8_e4m3fn or kFloat8_e5m2.
  bool wants_values = true;
  bool wants_transposed = false;
  torch::Tensor largest = {};  // From an earlier cast of the same matrix, which saves a pass.
};

// Rounds to the nearest value. A NaN stays one, and an infinity makes the scale infinite. C is a
// multiple of kFp8Multiple. Not differentiable.
//
// The fast version is for a GPU. It reads the matrix twice: once for the largest magnitude, and
// once to write both layouts.
Fp8Matrix CastToFp8(const torch::Tensor& matrix, const Fp8Cast& cast);
Fp8Matrix CastToFp8Reference(const torch::Tensor& matrix, const Fp8Cast& cast);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_FP8_CAST_H_
