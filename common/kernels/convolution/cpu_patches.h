// im2col and col2im, which turn a convolution into a matrix product and back. Both functions work
// on the output pixels [begin, end), numbered across all images. `patches` has one row for each of
// those pixels.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_PATCHES_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_PATCHES_H_

#include <cstdint>

#include "common/kernels/convolution/shape.h"

namespace trainmark::cpu {

void GatherPatches(const ConvolutionShape& shape, const void* input, int64_t begin, int64_t end,
                   void* patches);

// Adds each patch to the input pixels that GatherPatches would read it from. Supports only floats.
void ScatterPatches(const ConvolutionShape& shape, const float* patches, int64_t begin, int64_t end,
                    float* input);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_PATCHES_H_
