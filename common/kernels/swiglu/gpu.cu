#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/swiglu/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(GateTokens);

}  // namespace trainmark::gpu
