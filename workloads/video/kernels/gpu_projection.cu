#include "common/kernels/gpu/entry.cuh"
#include "workloads/video/kernels/gpu_projection.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumGeluGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumJoinedGradient);

}  // namespace trainmark::gpu
