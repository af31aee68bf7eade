// A fake device that stores its tensors in host memory and computes on the CPU, but is otherwise
// separate from the host, as a GPU is. An operator that gets both host and device tensors throws,
// and a copy between the two is an operator that an Interceptor sees. This exposes mistakes that
// fast_paths.emulate_gpu alone would hide, because there the host and the device are the same.
//
//   WithStandInDevice([](torch::Device device) {
//     torch::ones(3, device) + torch::ones(3);  // Throws.
//   });
//
// The device cannot detect reads through a raw pointer, and it uses the CPU's autocast rules.

#ifndef TRAINMARK_COMMON_DEVICE_STAND_IN_H_
#define TRAINMARK_COMMON_DEVICE_STAND_IN_H_

#include "absl/functional/function_ref.h"
#include "c10/core/Device.h"

namespace trainmark {

// The device's tensors may be used only within `work`, and only on this thread.
void WithStandInDevice(absl::FunctionRef<void(c10::Device)> work);

// Whether `device` is a GPU or the stand-in device, as opposed to the host.
inline bool IsGpuOrStandIn(c10::Device device) { return !device.is_cpu() || device.has_index(); }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STAND_IN_H_
