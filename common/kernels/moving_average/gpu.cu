#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/moving_average/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(UpdateAverages);

}  // namespace trainmark::gpu
