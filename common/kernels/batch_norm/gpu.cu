#include "common/kernels/batch_norm/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumMoments);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(FinishMoments);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(Normalize);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizeBoth);
TM_COMPILE_KERNEL(FinishGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(InputGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(BothInputGradients);

}  // namespace trainmark::gpu
