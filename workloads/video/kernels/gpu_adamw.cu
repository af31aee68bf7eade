#include "common/kernels/gpu/entry.cuh"
#include "workloads/video/kernels/gpu_adamw.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(StepAdam);

}  // namespace trainmark::gpu
