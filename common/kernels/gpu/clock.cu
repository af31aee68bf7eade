#include "common/kernels/gpu/clock.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(AddTime);

}  // namespace trainmark::gpu
