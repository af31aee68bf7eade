#include "common/base/subnormals.h"

#include <pmmintrin.h>

#include "common/base/parallel.h"

namespace trainmark {
namespace {

void SetMode(uint32_t mode) {
  // LLVM's OpenMP runtime undoes a change that the calling thread makes within a parallel region.
  _mm_setcsr(mode);
  OnEveryThread([mode] { _mm_setcsr(mode); });
}

}  // namespace

SubnormalsAsZero::SubnormalsAsZero() : former_mode_(_mm_getcsr()) {
  SetMode(former_mode_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

SubnormalsAsZero::~SubnormalsAsZero() { SetMode(former_mode_); }

}  // namespace trainmark
