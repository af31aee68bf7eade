// What needs CUDA's own headers. cuda.cc implements it under --config=cuda and no_cuda.cc
// otherwise, so that no caller needs an #ifdef. A function that takes a device needs a GPU.

#ifndef TRAINMARK_COMMON_DEVICE_CUDA_H_
#define TRAINMARK_COMMON_DEVICE_CUDA_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "c10/core/Allocator.h"
#include "c10/core/Device.h"
#include "c10/core/Stream.h"

namespace trainmark::cuda {

bool IsBuiltIn();

// Of the CUDA libraries that LibTorch has loaded, by name. Needs no GPU.
std::map<std::string, std::string> LibraryVersions();

// Has NVRTC compile a trivial program, as LibTorch does for some operators on their first call.
// Returns what went wrong, or nothing. Needs no GPU.
std::string TryRuntimeCompiler();

// These three set up no context on the card.
std::string CardName(c10::Device device);
// The card's UUID and the version of its driver.
std::string CardIdentity(c10::Device device);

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

struct Captured {
  std::function<void()> replay;
  // LibTorch reuses a block of memory only within its pool and on its stream.
  c10::MempoolId_t pool = {};
  std::optional<c10::Stream> stream = {};
};

// Runs `work` and captures it in a CUDA graph, which shares the memory of a `sibling`.
Captured Capture(c10::Device device, absl::FunctionRef<void()> work, const Captured* sibling);

}  // namespace trainmark::cuda

#endif  // TRAINMARK_COMMON_DEVICE_CUDA_H_
