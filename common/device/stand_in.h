// A device that keeps its tensors in the host's memory and computes on the CPU, but is otherwise
// apart from the host, as a GPU is. An operator that is given tensors of both throws, and a copy
// between the two is an operator that an Interceptor sees. So mistakes show that an emulated GPU,
// for which the host and the device are one, would hide.
//
//   WithStandInDevice([](torch::Device device) {
//     torch::ones(3, device) + torch::ones(3);  // Throws.
//   });
//
// It cannot see a read through a pointer, and its autocast is the CPU's.

#ifndef TRAINMARK_COMMON_DEVICE_STAND_IN_H_
#define TRAINMARK_COMMON_DEVICE_STAND_IN_H_

#include "absl/functional/function_ref.h"
#include "c10/core/Device.h"

namespace trainmark {

// The device's tensors may be used only within `work`, and only on this thread.
void WithStandInDevice(absl::FunctionRef<void(c10::Device)> work);

// Whether tensors of this device are a GPU's or the stand-in's, and not the host's.
inline bool IsApartFromHost(c10::Device device) { return !device.is_cpu() || device.has_index(); }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STAND_IN_H_
