// Keeps subnormal floating-point numbers from slowing the CPU down.

#ifndef TRAINMARK_COMMON_BASE_SUBNORMALS_H_
#define TRAINMARK_COMMON_BASE_SUBNORMALS_H_

#include <cstdint>

namespace trainmark {

// While this object lives, the calling thread and the threads of ParallelFor treat subnormal
// numbers as zero. Gradients often become that small once a loss saturates, and Intel's processors
// then multiply matrices up to 30 times more slowly.
//
// Do not run an optimizer under it. The square of a gradient is subnormal long before the gradient
// is, and with a tiny epsilon, a square of zero gives a huge step.
class SubnormalsAsZero {
 public:
  SubnormalsAsZero();
  ~SubnormalsAsZero();
  SubnormalsAsZero(const SubnormalsAsZero&) = delete;
  SubnormalsAsZero& operator=(const SubnormalsAsZero&) = delete;

 private:
  const uint32_t former_mode_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SUBNORMALS_H_
