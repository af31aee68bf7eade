#include "common/kernels/fp8/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(FindLargest);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(CastTiles);

}  // namespace trainmark::gpu
