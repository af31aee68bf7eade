// Launches GPU kernels (see gpu/kernel.h) from code that holds tensors.
//
//   WithStorageType(x.scalar_type(), [&]<typename T>() {
//     const gpu::Swish<T> kernel = {x.numel(), DataAs<T>(x), DataAs<T>(y)};
//     LaunchThreads(x.device(), x.numel(), kernel, /*traffic=*/{x, y});
//   });

#ifndef TRAINMARK_COMMON_KERNELS_LAUNCH_H_
#define TRAINMARK_COMMON_KERNELS_LAUNCH_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include "ATen/autocast_mode.h"
#include "absl/log/absl_check.h"
#include "c10/util/Type.h"
#include "common/device/cuda.h"
#include "common/device/direct_call.h"
#include "common/device/fast_path.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "torch/types.h"

namespace trainmark {

// The bytes that a launch reads and writes, for the cost meter. Leave out scratch memory that stays
// in the GPU's cache.
class Traffic {
 public:
  // Each entry counts as one pass over a tensor, so list a tensor twice if it is both read and
  // written. Undefined tensors are skipped. Throws unless all tensors are on one device, because a
  // kernel cannot tell a host pointer from a device pointer.
  Traffic(std::initializer_list<torch::Tensor> tensors = {}) {
    for (const torch::Tensor& tensor : tensors) {
      if (!tensor.defined()) continue;
      TORCH_CHECK(tensor.device() == device_.value_or(tensor.device()),
                  "a kernel was given tensors of both the host and the device");
      device_ = tensor.device();
      bytes_ += tensor.nbytes();
    }
  }

  // Returns a copy with `bytes` added. Use it for tensors that are only partly accessed.
  Traffic Plus(int64_t bytes) const {
    Traffic more = *this;
    more.bytes_ += bytes;
    return more;
  }

  int64_t bytes() const { return bytes_; }

 private:
  std::optional<torch::Device> device_;
  int64_t bytes_ = 0;
};

// Queues `kernel` on the current stream of `device`, which must be the current GPU. If `device` is
// a CPU, the kernel runs immediately on the calling thread.
template <typename Kernel>
void Launch(torch::Device device, int64_t blocks, const Kernel& kernel, const Traffic& traffic) {
  ABSL_CHECK_LE(blocks, INT32_MAX);
  if (blocks == 0) return;
#ifdef TRAINMARK_CUDA
  if (device.is_cuda()) {
    return cuda::ThrowIfFailed(gpu::LaunchOnGpu(kernel, blocks, cuda::CurrentStream(device)));
  }
#endif
  ABSL_CHECK(device.is_cpu());
  RunDirectly({DirectCall::kKernel, c10::demangle_type<Kernel>(), traffic.bytes(),
               [=] { gpu::RunOnHost(kernel, blocks); }});
}

// Like Launch, with enough blocks for `threads` threads.
template <typename Kernel>
void LaunchThreads(torch::Device device, int64_t threads, const Kernel& kernel,
                   const Traffic& traffic) {
  Launch(device, (threads + gpu::kThreads - 1) / gpu::kThreads, kernel, traffic);
}

// Returns the result type of matrix products on `device`: autocast's type if autocast is on, and
// otherwise fp32.
inline torch::Dtype AutocastType(torch::Device device) {
  return at::autocast::is_autocast_enabled(device.type())
             ? at::autocast::get_autocast_dtype(device.type())
             : torch::kFloat;
}

inline bool IsStorageType(torch::Dtype type) {
  return type == torch::kFloat || type == torch::kBFloat16 || type == torch::kHalf;
}

// Whether our element-wise kernels take rows of `width` values of `type`. They work on whole packs
// on a GPU, and on whole vectors of up to 16 values on a CPU, which has no fp16.
inline bool KernelsTakeRows(torch::Device device, torch::Dtype type, int64_t width) {
  if (ActsAsGpu(device)) return IsStorageType(type) && width % gpu::kPackSize == 0;
  return (type == torch::kFloat || type == torch::kBFloat16) && width % 16 == 0;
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
