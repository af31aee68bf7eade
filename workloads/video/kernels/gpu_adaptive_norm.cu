#include "common/kernels/gpu/entry.cuh"
#include "workloads/video/kernels/gpu_adaptive_norm.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ModulateTokens);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ModulateTokensBackward);

}  // namespace trainmark::gpu
