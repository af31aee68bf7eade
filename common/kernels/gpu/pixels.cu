#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/gpu/pixels.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizePixels);

}  // namespace trainmark::gpu
