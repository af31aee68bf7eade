#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/rope/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(RotateHeads);

}  // namespace trainmark::gpu
