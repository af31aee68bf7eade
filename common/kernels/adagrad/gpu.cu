#include "common/kernels/adagrad/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(UpdateTensors);

}  // namespace trainmark::gpu
