#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/rms_norm/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizeTokens);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(NormalizeTokensBackward);

}  // namespace trainmark::gpu
