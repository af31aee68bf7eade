#include "common/kernels/gpu/entry.cuh"
#include "workloads/video/kernels/gpu_context.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ModulateContext);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ModulateContextBackward);

}  // namespace trainmark::gpu
