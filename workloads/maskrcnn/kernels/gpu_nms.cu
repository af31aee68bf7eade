#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_nms.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(ComputeOverlapMask);
TM_COMPILE_KERNEL(KeepSurvivors);

}  // namespace trainmark::gpu
