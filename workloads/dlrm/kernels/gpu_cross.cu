#include "common/kernels/gpu/entry.cuh"
#include "workloads/dlrm/kernels/gpu_cross.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(CrossBackward);

}  // namespace trainmark::gpu
