#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/gpu/pooled_norm.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizeAndPool);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumPooledGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(PooledInputGradient);

}  // namespace trainmark::gpu
