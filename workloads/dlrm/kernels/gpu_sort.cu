#include "common/kernels/gpu/entry.cuh"
#include "workloads/dlrm/kernels/gpu_sort.h"

namespace trainmark::gpu {

TM_COMPILE_KERNEL(CountDigits<UsesOfIds>);
TM_COMPILE_KERNEL(CountDigits<ListedUses>);
TM_COMPILE_KERNEL(ScatterByDigit<UsesOfIds>);
TM_COMPILE_KERNEL(ScatterByDigit<ListedUses>);

}  // namespace trainmark::gpu
