// What needs CUDA's own headers. cuda.cc implements it under --config=cuda and no_cuda.cc
// otherwise, so that no caller needs an #ifdef. A function that takes a device needs a GPU.

#ifndef TRAINMARK_COMMON_DEVICE_CUDA_H_
#define TRAINMARK_COMMON_DEVICE_CUDA_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "c10/core/Device.h"

namespace trainmark::cuda {

bool IsBuiltIn();

// Of the CUDA libraries that LibTorch has loaded, by name. Needs no GPU.
std::map<std::string, std::string> LibraryVersions();

std::string CardName(c10::Device device);

int64_t MemoryBytes(c10::Device device);
// The most that tensors have held at one time.
int64_t PeakBytes(c10::Device device);

// This thread's current stream, as a cudaStream_t.
void* CurrentStream(c10::Device device);

// Throws, as LibTorch does, unless `error` is cudaSuccess.
void ThrowIfFailed(int error);

// NVTX ranges, which cost next to nothing unless a profiler is attached.
void PushRange(const char* name);
void PopRange();

// Runs `work`, captures it in a CUDA graph, and returns the function that replays the graph.
std::function<void()> Capture(c10::Device device, absl::FunctionRef<void()> work);

}  // namespace trainmark::cuda

#endif  // TRAINMARK_COMMON_DEVICE_CUDA_H_
