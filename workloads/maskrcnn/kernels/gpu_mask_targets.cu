#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_mask_targets.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(RasterizeTargets);
TM_COMPILE_KERNEL(AverageTargets);

}  // namespace trainmark::gpu
