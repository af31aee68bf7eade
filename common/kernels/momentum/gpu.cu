#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/momentum/gpu.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(SumSquares);
TM_COMPILE_KERNEL(StepWithMomentum);

}  // namespace trainmark::gpu
