// The arguments that the CPU and GPU kernels of CrossEntropyInPlace share.

#ifndef TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_PASS_H_
#define TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_PASS_H_

#include <cstdint>

namespace trainmark {

struct CrossEntropyPass {
  int64_t tokens;
  int vocabulary;
  bool to_gradient;
  void* logits;
  const int64_t* labels;
  float* losses;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_PASS_H_
