#include "absl/log/absl_log.h"
#include "common/device/cuda.h"

namespace trainmark::cuda {
namespace {

[[noreturn]] void NoGpu() { ABSL_LOG(FATAL) << "a program built without CUDA has no GPU"; }

}  // namespace

bool IsBuiltIn() { return false; }
std::map<std::string, std::string> LibraryVersions() { return {}; }
std::string TryRuntimeCompiler() { return ""; }
void PushRange(const char* /*name*/) {}
void PopRange() {}

std::string CardName(c10::Device /*device*/) { NoGpu(); }
std::string CardUuid(c10::Device /*device*/) { NoGpu(); }
std::string CardIdentity(c10::Device /*device*/) { NoGpu(); }
int64_t MemoryBytes(c10::Device /*device*/) { NoGpu(); }
bool HasFp8(c10::Device /*device*/) { NoGpu(); }
void ReleaseCachedMemory() { NoGpu(); }
int64_t PeakBytes(c10::Device /*device*/) { NoGpu(); }
void* CurrentStream(c10::Device /*device*/) { NoGpu(); }
void ThrowIfFailed(int /*error*/) { NoGpu(); }
CapturedGraph Capture(c10::Device /*device*/, absl::FunctionRef<void()> /*work*/,
                      const CapturedGraph* /*sibling*/) {
  NoGpu();
}

}  // namespace trainmark::cuda
