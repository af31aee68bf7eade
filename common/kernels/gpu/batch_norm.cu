#include "common/kernels/gpu/batch_norm.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumMoments);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(FinishMoments);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(Normalize);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumGradient);
TM_COMPILE_KERNEL(FinishGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(InputGradient);

}  // namespace trainmark::gpu
