#include "common/kernels/cross_entropy/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ScoreTokens);

}  // namespace trainmark::gpu
