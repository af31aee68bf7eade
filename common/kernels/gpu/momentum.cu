#include "common/kernels/gpu/entry.cuh"
#include "common/kernels/gpu/momentum.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(SumSquares);
TM_COMPILE_KERNEL(StepWithMomentum);

}  // namespace trainmark::gpu
