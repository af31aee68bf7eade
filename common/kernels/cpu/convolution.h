// Threaded fp32 convolution. Each function overwrites its last argument.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_
#define TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_

#include "common/kernels/cpu/convolution_shape.h"

namespace trainmark::cpu {

void Convolve(const ConvolutionShape& shape, const float* input, const float* weights,
              float* output);

void ConvolutionInputGradient(const ConvolutionShape& shape, const float* output_gradient,
                              const float* weights, float* input_gradient);

void ConvolutionWeightGradient(const ConvolutionShape& shape, const float* output_gradient,
                               const float* input, float* weight_gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_CONVOLUTION_H_
