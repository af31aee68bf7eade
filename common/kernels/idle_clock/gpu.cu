#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/idle_clock/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(AddTime);

}  // namespace trainmark::gpu
