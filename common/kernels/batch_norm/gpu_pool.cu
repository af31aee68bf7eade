#include "common/kernels/batch_norm/gpu_pool.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizeAndPool);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumPooledGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(PooledInputGradient);

}  // namespace trainmark::gpu
