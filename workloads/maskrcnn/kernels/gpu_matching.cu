#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_matching.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(MatchBoxes);

}  // namespace trainmark::gpu
