// The functions that need CUDA's own headers. cuda.cc implements them under --config=cuda and
// no_cuda.cc otherwise, so that no caller needs an #ifdef. Call a function that takes a device only
// with a GPU.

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

// Whether this program was built with CUDA.
bool IsBuiltIn();

// Returns the versions of the CUDA libraries that LibTorch has loaded, keyed by library name. Needs
// no GPU.
std::map<std::string, std::string> LibraryVersions();

// Compiles a trivial program with NVRTC, as LibTorch does for some operators on their first call.
// Returns an error message, or an empty string on success. Needs no GPU.
std::string TryRuntimeCompiler();

// The Card functions, MemoryBytes and HasFp8 do not create a CUDA context on the card.
std::string CardName(c10::Device device);
// In the form that NVML and nvidia-smi use: "GPU-", then five groups of hexadecimal digits.
std::string CardUuid(c10::Device device);
// The card's UUID and the version of its driver.
std::string CardIdentity(c10::Device device);

int64_t MemoryBytes(c10::Device device);
bool HasFp8(c10::Device device);
// The peak number of bytes allocated to tensors so far.
int64_t PeakBytes(c10::Device device);

// Gives the memory that LibTorch holds but does not use back to the driver.
void ReleaseCachedMemory();

// This thread's current stream, as a cudaStream_t.
void* CurrentStream(c10::Device device);

// Throws, as LibTorch does, unless `error` is cudaSuccess.
void ThrowIfFailed(int error);

// Open and close an NVTX range. Both cost next to nothing unless a profiler is attached.
void PushRange(const char* name);
void PopRange();

struct CapturedGraph {
  std::function<void()> replay;
  // A sibling graph needs both of these, because LibTorch reuses a block of memory only within the
  // same pool and on the same stream.
  c10::MempoolId_t pool = {};
  std::optional<c10::Stream> stream = {};
};

// Runs `work` and captures it in a CUDA graph. If `sibling` is not null, the new graph shares the
// sibling's memory pool.
CapturedGraph Capture(c10::Device device, absl::FunctionRef<void()> work,
                      const CapturedGraph* sibling);

}  // namespace trainmark::cuda

#endif  // TRAINMARK_COMMON_DEVICE_CUDA_H_
