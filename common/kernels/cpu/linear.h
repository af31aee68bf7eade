// The three matrix products of a fully connected layer, threaded. All matrices are row-major, and
// sums are in fp32.
//   input: [samples, in]. weight: [out, in]. output: [samples, out].

#ifndef TRAINMARK_COMMON_KERNELS_CPU_LINEAR_H_
#define TRAINMARK_COMMON_KERNELS_CPU_LINEAR_H_

#include <cstdint>

namespace trainmark::cpu {

struct LinearShape {
  int64_t samples;
  int64_t in;
  int64_t out;
  // The type of what is passed as void, or else fp32. With it, `in` and `out` must be even.
  bool bfloat16;
};

// output = input * transpose(weight) + bias. `bias` may be null.
void Linear(const LinearShape& shape, const void* input, const void* weight, const float* bias,
            void* output);

// `gradient` is that of the output.
void LinearInputGradient(const LinearShape& shape, const void* gradient, const void* weight,
                         void* result);
// `of_bias` may be null.
void LinearWeightGradient(const LinearShape& shape, const void* gradient, const void* input,
                          float* result, float* of_bias);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_LINEAR_H_
