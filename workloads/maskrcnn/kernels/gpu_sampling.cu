#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_sampling.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(DrawLots);

}  // namespace trainmark::gpu
