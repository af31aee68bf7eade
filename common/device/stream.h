// Work on a GPU that runs beside training. A CPU has no streams, and does the work at once.

#ifndef TRAINMARK_COMMON_DEVICE_STREAM_H_
#define TRAINMARK_COMMON_DEVICE_STREAM_H_

#include "absl/functional/function_ref.h"
#include "c10/core/Stream.h"
#include "torch/types.h"

namespace trainmark {

c10::Stream CurrentStream(torch::Device device);

// Each purpose has one stream on a device for all threads, or one for each of a few lanes, because
// LibTorch caches memory for each stream apart.
enum class SideStream { kCopies, kDecoding };

// Calls `work` with that stream as the current one, and makes this thread wait until what it queued
// is done. Tensors that it made reach another stream through MoveTo.
void RunOn(SideStream purpose, torch::Device device, absl::FunctionRef<void()> work, int lane = 0);

// Returns `tensor` on the device, for use on the current stream. A copy from memory that is not
// pinned may wait for the device.
torch::Tensor MoveTo(const torch::Tensor& tensor, torch::Device device);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STREAM_H_
