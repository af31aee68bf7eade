#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_sampling.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(DrawPriorities);

}  // namespace trainmark::gpu
