// How a GPU kernel is written so that all of it, indexing included, also runs on a CPU.
//
// A kernel is a struct of pointers and sizes. Each of its blocks has kThreads threads, which call
//   TM_DEVICE void Run(Place place) const;
// If they share memory, the kernel is cut into phases where it would call __syncthreads:
//   static constexpr int kPhases = 2;
//   struct Shared { ... };
//   TM_DEVICE void Run(int phase, Place place, Shared& shared) const;
// In place of kPhases it may have `int phases() const`, for a loop around a barrier.
// A .cu file compiles it for the GPU with TM_COMPILE_KERNEL, and kernels/launch.h starts it.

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

struct Place {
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

// RoundedProduct is never fused with a sum, so every device gets the same bits. RaiseTo is atomic,
// and takes no negative numbers.
#ifdef __CUDACC__
TM_DEVICE float RoundedProduct(float a, float b) { return __fmul_rn(a, b); }
TM_DEVICE double RoundedProduct(double a, double b) { return __dmul_rn(a, b); }
TM_DEVICE void RaiseTo(float value, float& most) {
  atomicMax(reinterpret_cast<int*>(&most), __float_as_int(value));
}
#else
inline float RoundedProduct(float a, float b) { return a * b; }
inline double RoundedProduct(double a, double b) { return a * b; }
inline void RaiseTo(float value, float& most) { most = value > most ? value : most; }
#endif

// Queues the kernel on a cudaStream_t, and returns a cudaError_t.
template <typename Kernel>
int LaunchOnGpu(const Kernel& kernel, int blocks, void* stream);

// Runs one thread after another. So that a missing barrier shows, shared memory starts as NaN and
// every other block runs its threads backwards.
template <typename Kernel>
void RunOnHost(const Kernel& kernel, int blocks) {
  for (int block = 0; block < blocks; ++block) {
    const auto place = [&](int i) { return Place{block, block % 2 == 0 ? i : kThreads - 1 - i}; };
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
