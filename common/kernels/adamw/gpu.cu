#include "common/kernels/adamw/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(StepAdam);

}  // namespace trainmark::gpu
