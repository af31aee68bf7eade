#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/gpu/gated_gradient.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumGradient);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumGradientByOutput);
TM_COMPILE_KERNEL(FinishBiasGradient);

}  // namespace trainmark::gpu
