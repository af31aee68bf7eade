// Starts the kernels of gpu/ on tensors.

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
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "torch/types.h"

namespace trainmark {

// What a launch reads and writes, for the cost meter. Scratch that stays in the cache is left out.
class Traffic {
 public:
  // Each is passed over once, so one that is both read and written is listed twice. Undefined ones
  // are skipped. All must be on one device, since a kernel cannot tell where a pointer leads.
  Traffic(std::initializer_list<torch::Tensor> tensors = {}) {
    for (const torch::Tensor& tensor : tensors) {
      if (!tensor.defined()) continue;
      TORCH_CHECK(tensor.device() == device_.value_or(tensor.device()),
                  "a kernel was given tensors of both the host and the device");
      device_ = tensor.device();
      bytes_ += tensor.nbytes();
    }
  }

  // For tensors of which only a part is touched.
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

// Queues `kernel` on the current stream of a GPU, which must be the current one. A CPU runs it at
// once, on one thread.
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

// The same, with as many blocks as hold so many threads.
template <typename Kernel>
void LaunchThreads(torch::Device device, int64_t threads, const Kernel& kernel,
                   const Traffic& traffic) {
  Launch(device, (threads + gpu::kThreads - 1) / gpu::kThreads, kernel, traffic);
}

// The type that products on this device give: autocast's while that is on, and otherwise fp32.
inline torch::Dtype AutocastType(torch::Device device) {
  return at::autocast::is_autocast_enabled(device.type())
             ? at::autocast::get_autocast_dtype(device.type())
             : torch::kFloat;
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
