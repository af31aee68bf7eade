// The three matrix products of a fully connected layer, threaded. All matrices are row-major, and
// sums are in fp32.
//   input: [samples, in]. weight: [out, in]. output: [samples, out].

#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_CPU_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

struct LinearShape {
  int64_t samples;
  int64_t in;
  int64_t out;
  // Whether the arrays passed as void* are bfloat16 rather than fp32. If so, `in` and `out` must be
  // even.
  bool bfloat16;
};

// output = input * transpose(weight) + bias. `bias` may be null.
void Linear(const LinearShape& shape, const void* input, const void* weight, const float* bias,
            void* output);

// result = gradient * weight, where `gradient` is the gradient of the output.
void LinearInputGradient(const LinearShape& shape, const void* gradient, const void* weight,
                         void* result);
// result = transpose(gradient) * input. Also writes the [out] `bias_gradient`, unless it is null.
// With `accumulate`, it adds to both.
void LinearWeightGradient(const LinearShape& shape, const void* gradient, const void* input,
                          float* result, float* bias_gradient, bool accumulate = false);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_CPU_H_
