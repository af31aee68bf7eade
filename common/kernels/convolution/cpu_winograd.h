// 3x3 convolution by Winograd's F(4x4, 3x3), after Lavin and Gray, "Fast algorithms for
// convolutional neural networks" (2016). It takes 36 multiplications for a tile of 4x4 outputs
// instead of 144, and has about four times the rounding error.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_H_

#include "common/kernels/convolution/shape.h"

namespace trainmark::cpu {

// Whether the functions below support this shape and are faster for it.
bool SuitsWinograd(const ConvolutionShape& shape);

// `weight_panels` is the [patch_size, out.channels] matrix of weights, packed into panels (see
// cpu/gemm.h).
void WinogradConvolve(const ConvolutionShape& shape, const void* input, const float* weight_panels,
                      void* output);

void WinogradWeightGradient(const ConvolutionShape& shape, const void* output_gradient,
                            const void* input, float* weight_gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_H_
