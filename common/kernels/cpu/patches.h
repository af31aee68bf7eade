// Turns a convolution into a matrix product and back. Both functions work on the output pixels
// [begin, end), counted through all images, whose patches are the rows of `patches`.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_PATCHES_H_
#define TRAINMARK_COMMON_KERNELS_CPU_PATCHES_H_

#include <cstdint>

#include "common/kernels/cpu/convolution_shape.h"

namespace trainmark::cpu {

void GatherPatches(const ConvolutionShape& shape, const void* input, int64_t begin, int64_t end,
                   void* patches);

// Adds each patch to the place that it would be gathered from. Floats only.
void ScatterPatches(const ConvolutionShape& shape, const float* patches, int64_t begin, int64_t end,
                    float* input);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_PATCHES_H_
