#include "common/kernels/gpu/entry.cuh"
#include "workloads/dlrm/kernels/gpu_rows.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(ListUses);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumBags);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(SumCarries);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(UpdateRows);
TM_COMPILE_KERNEL_FOR_EACH_STORAGE(MeasureRows);

}  // namespace trainmark::gpu
