#include "common/kernels/cpu/scratch.h"

#include "hwy/aligned_allocator.h"

namespace trainmark::cpu {

float* ThreadScratch(int64_t floats) {
  thread_local hwy::AlignedVector<float> buffer;
  if (buffer.size() < floats) buffer = hwy::AlignedVector<float>(floats);
  return buffer.data();
}

}  // namespace trainmark::cpu
