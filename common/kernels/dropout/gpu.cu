#include "common/kernels/dropout/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(DropValues);

}  // namespace trainmark::gpu
