// Side streams, for GPU work that overlaps with training. A CPU has no streams, and does the work
// immediately.
//
//   RunOnSideStream(SideStream::kCopies, device, [&] { uploaded = MoveTo(pinned, device); });
//   const torch::Tensor x = MoveTo(uploaded, device);  // Later, on the training thread.

#ifndef TRAINMARK_COMMON_DEVICE_STREAM_H_
#define TRAINMARK_COMMON_DEVICE_STREAM_H_

#include "absl/functional/function_ref.h"
#include "c10/core/Stream.h"
#include "torch/types.h"

namespace trainmark {

c10::Stream CurrentStream(torch::Device device);

// All threads share one stream for each device, purpose and lane. Streams are kept few because
// LibTorch caches memory separately for each stream.
enum class SideStream { kCopies, kDecoding };

// Calls `work` with the side stream as the current stream, and blocks this thread until the queued
// work is done. Pass the tensors that `work` creates through MoveTo before using them on another
// stream.
void RunOnSideStream(SideStream purpose, torch::Device device, absl::FunctionRef<void()> work,
                     int lane = 0);

// Returns `tensor` on the device, for use on the current stream. A copy from memory that is not
// pinned may wait for the device.
torch::Tensor MoveTo(const torch::Tensor& tensor, torch::Device device);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STREAM_H_
