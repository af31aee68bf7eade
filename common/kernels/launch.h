// Starts the kernels of gpu/ on tensors.

#ifndef TRAINMARK_COMMON_KERNELS_LAUNCH_H_
#define TRAINMARK_COMMON_KERNELS_LAUNCH_H_

#include <cstdint>
#include <type_traits>

#include "absl/log/absl_check.h"
#include "c10/util/Type.h"
#include "common/device/cuda.h"
#include "common/device/tape.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "torch/types.h"

namespace trainmark {

// Queues `kernel` on the current stream of a GPU, which must be the current one. A CPU runs it at
// once, on one thread.
template <typename Kernel>
void Launch(torch::Device device, int64_t blocks, const Kernel& kernel) {
  ABSL_CHECK_LE(blocks, INT32_MAX);
  if (blocks == 0) return;
#ifdef TRAINMARK_CUDA
  if (device.is_cuda()) {
    return cuda::ThrowIfFailed(gpu::LaunchOnGpu(kernel, blocks, cuda::CurrentStream(device)));
  }
#endif
  ABSL_CHECK(device.is_cpu());
  RunAsOneCall(c10::demangle_type<Kernel>(), [=] { gpu::RunOnHost(kernel, blocks); });
}

// The same, with as many blocks as hold so many threads.
template <typename Kernel>
void LaunchThreads(torch::Device device, int64_t threads, const Kernel& kernel) {
  Launch(device, (threads + gpu::kThreads - 1) / gpu::kThreads, kernel);
}

inline bool IsStorageType(torch::Dtype type) {
  return type == torch::kFloat || type == torch::kBFloat16 || type == torch::kHalf;
}

// Calls `function.operator()<T>()`, where T is the type in gpu/storage.h that matches `type`.
template <typename Function>
void WithStorageType(torch::Dtype type, Function function) {
  ABSL_CHECK(IsStorageType(type));
  if (type == torch::kFloat) function.template operator()<float>();
  if (type == torch::kBFloat16) function.template operator()<gpu::Bfloat16>();
  if (type == torch::kHalf) function.template operator()<gpu::Half>();
}

// The data of a tensor, or null if it is undefined.
template <typename T>
T* DataAs(const torch::Tensor& tensor) {
  void* data = tensor.defined() ? tensor.data_ptr() : nullptr;
  ABSL_CHECK_EQ(reinterpret_cast<uintptr_t>(data) % alignof(T), 0);
  return static_cast<T*>(data);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LAUNCH_H_
