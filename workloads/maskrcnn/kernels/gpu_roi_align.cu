#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_roi_align.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(PoolRegions);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(GatherLevelGradient);

}  // namespace trainmark::gpu
