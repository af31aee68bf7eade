#include "common/kernels/gpu/bias_relu.h"
#include "common/kernels/gpu/entry.cuh"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(BiasAddRelu);

}  // namespace trainmark::gpu
