// The CUDA entry point for kernels that are written as kernel.h describes. Only .cu files include
// it.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_ENTRY_CUH_
#define TRAINMARK_COMMON_KERNELS_GPU_ENTRY_CUH_

#include "common/kernels/gpu/kernel.h"

namespace trainmark::gpu {

// Without __grid_constant__, each thread would make a local copy of any kernel struct whose arrays
// it indexes.
template <typename Kernel>
__global__ void __launch_bounds__(kThreads) Entry(const __grid_constant__ Kernel kernel) {
  const ThreadIndex place = {static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x)};
  if constexpr (Phased<Kernel>) {
    __shared__ typename Kernel::Shared shared;
    TM_UNROLL
    for (int phase = 0; phase < PhasesOf(kernel); ++phase) {
      if (phase > 0) __syncthreads();
      kernel.Run(phase, place, shared);
    }
  } else {
    kernel.Run(place);
  }
}

template <typename Kernel>
int LaunchOnGpu(const Kernel& kernel, int blocks, void* stream) {
  static_assert(sizeof kernel <= 4096, "the arguments of a launch are limited to 4 KiB");
  Entry<<<blocks, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(kernel);
  return cudaGetLastError();
}

}  // namespace trainmark::gpu

// Compiles a kernel for the GPU. Use it in namespace trainmark::gpu.
#define TM_COMPILE_KERNEL(...) template int LaunchOnGpu(const __VA_ARGS__&, int, void*)

// Compiles `Kernel<T>` for each storage type T in storage.h.
#define TM_COMPILE_KERNEL_FOR_EACH_STORAGE(Kernel) \
  TM_COMPILE_KERNEL(Kernel<float>);                \
  TM_COMPILE_KERNEL(Kernel<Bfloat16>);             \
  TM_COMPILE_KERNEL(Kernel<Half>)

#endif  // TRAINMARK_COMMON_KERNELS_GPU_ENTRY_CUH_
