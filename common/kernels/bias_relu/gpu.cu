#include "common/kernels/bias_relu/gpu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(BiasAddRelu);

}  // namespace trainmark::gpu
