#include "common/kernels/gpu/entry.cuh"
#include "workloads/dlrm/kernels/gpu_update.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(UpdateTensors);

}  // namespace trainmark::gpu
