// Multithreaded convolution on a CPU. Each function overwrites its last argument. shape.h gives the
// layouts.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_H_

#include "common/kernels/convolution/shape.h"

namespace trainmark::cpu {

// Whether Convolve and ConvolutionInputGradient support this shape. In bfloat16 without AMX they
// support only shapes that suit Winograd's method, because on other shapes oneDNN is within a tenth
// of the processor's peak.
bool CanConvolve(const ConvolutionShape& shape);

void Convolve(const ConvolutionShape& shape, const void* input, const float* weights, void* output);

void ConvolutionInputGradient(const ConvolutionShape& shape, const void* output_gradient,
                              const float* weights, void* input_gradient);

void ConvolutionWeightGradient(const ConvolutionShape& shape, const void* output_gradient,
                               const void* input, float* weight_gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_H_
