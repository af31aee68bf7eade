// Threaded convolution. Each function overwrites its last argument.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_
#define TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_

#include "common/kernels/cpu/convolution_shape.h"

namespace trainmark::cpu {

// Whether the next two functions take this shape. In bfloat16 without AMX they take only what suits
// Winograd's method: on the rest oneDNN is within a tenth of the processor's peak.
bool CanConvolve(const ConvolutionShape& shape);

void Convolve(const ConvolutionShape& shape, const void* input, const float* weights, void* output);

void ConvolutionInputGradient(const ConvolutionShape& shape, const void* output_gradient,
                              const float* weights, void* input_gradient);

void ConvolutionWeightGradient(const ConvolutionShape& shape, const void* output_gradient,
                               const void* input, float* weight_gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_
