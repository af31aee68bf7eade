#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/pixels/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizePixels);

}  // namespace trainmark::gpu
