#include "common/kernels/gpu/entry.cuh"
#include "workloads/maskrcnn/kernels/gpu_mask_logits.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ScoreMaskPixels);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(ScoreMaskPixelsBackward);

}  // namespace trainmark::gpu
