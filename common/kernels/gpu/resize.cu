#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/gpu/resize.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(ResizeImages);

}  // namespace trainmark::gpu
