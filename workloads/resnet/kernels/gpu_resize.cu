#include "common/kernels/gpu/entry.cuh"
#include "workloads/resnet/kernels/gpu_resize.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(ResizeImages);

}  // namespace trainmark::gpu
