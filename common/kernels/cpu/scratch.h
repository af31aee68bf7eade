// Working memory for kernels. It is aligned for vectors and not initialised.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_SCRATCH_H_
#define TRAINMARK_COMMON_KERNELS_CPU_SCRATCH_H_

#include <cstdint>
#include <new>

#include "common/base/arena.h"

namespace trainmark::cpu {

class Scratch {
 public:
  explicit Scratch(int64_t floats)
      : data_(static_cast<float*>(ProcessArena().Allocate((floats + 1) * sizeof(float)))) {
    if (data_ == nullptr) throw std::bad_alloc();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { ProcessArena().Free(data_); }

  float* data() const { return data_; }

 private:
  float* data_;
};

// Returns a thread-local buffer of at least `floats` floats, which stays in the processor's cache
// from task to task. The buffer is valid until the thread calls this function again.
float* ThreadScratch(int64_t floats);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_SCRATCH_H_
