// The arguments that the CPU and GPU kernels of swiglu.h share. All matrices are contiguous and
// have the same type.

#ifndef TRAINMARK_COMMON_KERNELS_SWIGLU_PASS_H_
#define TRAINMARK_COMMON_KERNELS_SWIGLU_PASS_H_

#include <cstdint>

namespace trainmark {

struct SwiGluPass {
  int64_t tokens;
  int width;
  const void* gate_up;   // [tokens, 2 * width]
  const void* gradient;  // [tokens, width] in backward, and null in forward.
  void* result;          // The output, or in backward the gradient of `gate_up`.
  // In backward on a GPU: if not null, it receives the output again. It may be `gradient`.
  void* recomputed = nullptr;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_SWIGLU_PASS_H_
