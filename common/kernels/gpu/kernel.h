// The conventions for writing a GPU kernel so that all of it, including the indexing, also runs on
// a CPU.
//
// A kernel is a struct of pointers and sizes. Each block has kThreads threads, and each thread
// calls
//   TM_DEVICE void Run(ThreadIndex place) const;
// A kernel that uses shared memory is split into phases wherever it would call __syncthreads:
//   static constexpr int kPhases = 2;
//   struct Shared { ... };
//   TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const;
// If a barrier is inside a loop, the kernel may define `int phases() const` instead of kPhases.
//
// A .cu file compiles the kernel for the GPU with TM_COMPILE_KERNEL (entry.cuh), and
// common/kernels/launch.h launches it.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_KERNEL_H_
#define TRAINMARK_COMMON_KERNELS_GPU_KERNEL_H_

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define TM_DEVICE __device__ __forceinline__
#define TM_UNROLL _Pragma("unroll")
#else
#define TM_DEVICE inline
#define TM_UNROLL
#endif

namespace trainmark::gpu {

inline constexpr int kThreads = 256;

// CUDA's blockIdx.x and threadIdx.x.
struct ThreadIndex {
  int block;
  int thread;
};

template <typename Kernel>
concept Phased = requires { typename Kernel::Shared; };

template <Phased Kernel>
TM_DEVICE int PhasesOf(const Kernel& kernel) {
  if constexpr (requires { Kernel::kPhases; }) {
    return Kernel::kPhases;
  } else {
    return kernel.phases();
  }
}

// MultiplyUnfused is never contracted into a fused multiply-add, so every device gets the same
// bits. AtomicMax does not support negative numbers.
#ifdef __CUDACC__
TM_DEVICE float MultiplyUnfused(float a, float b) { return __fmul_rn(a, b); }
TM_DEVICE double MultiplyUnfused(double a, double b) { return __dmul_rn(a, b); }
TM_DEVICE void AtomicMax(float value, float& most) {
  atomicMax(reinterpret_cast<int*>(&most), __float_as_int(value));
}
#else
inline float MultiplyUnfused(float a, float b) { return a * b; }
inline double MultiplyUnfused(double a, double b) { return a * b; }
inline void AtomicMax(float value, float& most) { most = value > most ? value : most; }
#endif

// Queues the kernel on a cudaStream_t, and returns a cudaError_t.
template <typename Kernel>
int LaunchOnGpu(const Kernel& kernel, int blocks, void* stream);

// Runs the kernel on the CPU, one thread after another. To expose a missing barrier, shared memory
// starts as NaN, and every other block runs its threads in reverse order.
template <typename Kernel>
void RunOnHost(const Kernel& kernel, int blocks) {
  for (int block = 0; block < blocks; ++block) {
    const auto place = [&](int i) {
      return ThreadIndex{block, block % 2 == 0 ? i : kThreads - 1 - i};
    };
    if constexpr (Phased<Kernel>) {
      typename Kernel::Shared shared;
      std::memset(&shared, 0xFF, sizeof shared);
      for (int phase = 0; phase < PhasesOf(kernel); ++phase) {
        for (int i = 0; i < kThreads; ++i) kernel.Run(phase, place(i), shared);
      }
    } else {
      for (int i = 0; i < kThreads; ++i) kernel.Run(place(i));
    }
  }
}

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_KERNEL_H_
