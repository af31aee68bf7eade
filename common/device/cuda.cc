#include "common/device/cuda.h"

#include <dlfcn.h>

#include <memory>
#include <utility>

#include "ATen/Context.h"
#include "ATen/cuda/CUDAGraph.h"
#include "ATen/detail/CUDAHooksInterface.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "c10/cuda/CUDACachingAllocator.h"
#include "c10/cuda/CUDAException.h"
#include "c10/cuda/CUDAGuard.h"
#include "c10/cuda/CUDAStream.h"
#include "common/base/files.h"
#include "nvtx3/nvToolsExt.h"
#include "torch/csrc/cuda/nccl.h"
#include "torch/cuda.h"

namespace trainmark::cuda {
namespace {

cudaDeviceProp PropertiesOf(c10::Device device) {
  cudaDeviceProp properties = {};
  C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, device.index()));
  return properties;
}

}  // namespace

bool IsBuiltIn() { return true; }

std::map<std::string, std::string> LibraryVersions() {
  const int64_t cudnn = at::detail::getCUDAHooks().versionRuntimeCuDNN();
  const uint64_t nccl = torch::cuda::nccl::version();
  return {{"CUDA", absl::StrFormat("%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10)},
          {"cuDNN", absl::StrFormat("%d.%d.%d", cudnn / 10000, cudnn / 100 % 100, cudnn % 100)},
          {"NCCL", absl::StrFormat("%d.%d.%d", nccl >> 32, nccl >> 16 & 0xFFFF, nccl & 0xFFFF)}};
}

std::string TryRuntimeCompiler() {
  // LibTorch loads NVRTC by this name on first use, and installs no header for it.
  const std::string name = absl::StrCat("libnvrtc.so.", CUDART_VERSION / 1000);
  void* const library = dlopen(name.c_str(), RTLD_NOW);
  if (library == nullptr) return dlerror();
  const auto call = [&]<typename Result = int, typename... Arguments>(const char* function,
                                                                      Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, function))(arguments...);
  };
  void* program = nullptr;
  int error = call("nvrtcCreateProgram", &program, "__global__ void Nothing() {}", "nothing.cu",
                   /*numHeaders=*/0, nullptr, nullptr);
  if (error == 0) {
    error = call("nvrtcCompileProgram", program, /*numOptions=*/0, nullptr);
    call("nvrtcDestroyProgram", &program);
  }
  return error == 0 ? "" : call.operator()<const char*>("nvrtcGetErrorString", error);
}

std::string CardName(c10::Device device) { return PropertiesOf(device).name; }

std::string CardUuid(c10::Device device) {
  const cudaUUID_t uuid = PropertiesOf(device).uuid;
  std::string digits = absl::BytesToHexString({uuid.bytes, sizeof uuid.bytes});
  for (const int place : {20, 16, 12, 8}) digits.insert(place, "-");
  return "GPU-" + digits;
}

std::string CardIdentity(c10::Device device) {
  const cudaUUID_t uuid = PropertiesOf(device).uuid;
  int version = 0;
  C10_CUDA_CHECK(cudaDriverGetVersion(&version));
  // `version` is only the CUDA version that the driver supports. The driver's own release is in
  // this file, which a container may hide.
  const std::string release = ReadFile("/proc/driver/nvidia/version").value_or("");
  return absl::StrCat(absl::BytesToHexString({uuid.bytes, sizeof uuid.bytes}), " ", version, " ",
                      release.substr(0, release.find('\n')));
}

int64_t MemoryBytes(c10::Device device) { return PropertiesOf(device).totalGlobalMem; }

bool HasFp8(c10::Device device) {
  const cudaDeviceProp properties = PropertiesOf(device);
  return 10 * properties.major + properties.minor >= 89;
}

void ReleaseCachedMemory() { c10::cuda::CUDACachingAllocator::emptyCache(); }

int64_t PeakBytes(c10::Device device) {
  constexpr auto kAll = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
  return c10::cuda::CUDACachingAllocator::getDeviceStats(device.index()).allocated_bytes[kAll].peak;
}

void* CurrentStream(c10::Device device) {
  return c10::cuda::getCurrentCUDAStream(device.index()).stream();
}

void ThrowIfFailed(int error) { C10_CUDA_CHECK(static_cast<cudaError_t>(error)); }

void PushRange(const char* name) { nvtxRangePushA(name); }

void PopRange() { nvtxRangePop(); }

CapturedGraph Capture(c10::Device device, absl::FunctionRef<void()> work,
                      const CapturedGraph* sibling) {
  torch::cuda::synchronize(device.index());
  // The default stream cannot be captured, so use a side stream. Libraries initialise themselves on
  // their first use of a stream, which cannot be captured either, so the warm-up run uses the same
  // side stream.
  const c10::cuda::CUDAStreamGuard side_stream(
      sibling ? *sibling->stream
              : c10::cuda::getStreamFromPool(/*isHighPriority=*/false, device.index()).unwrap());
  work();
  torch::cuda::synchronize(device.index());
  // A graph has a private memory pool, and cannot reuse the blocks that the warm-up run left in the
  // caching allocator.
  c10::cuda::CUDACachingAllocator::emptyCache();

  auto graph = std::make_shared<at::cuda::CUDAGraph>();
  // In the default mode, a CUDA call from any other thread would break the capture.
  graph->capture_begin(sibling ? sibling->pool : c10::MempoolId_t(),
                       cudaStreamCaptureModeThreadLocal);
  // If `work` throws, end the capture: the destructors that run during unwinding need streams that
  // are not capturing.
  absl::Cleanup abandon = [&] {
    cudaGraph_t unfinished = nullptr;
    static_cast<void>(cudaStreamEndCapture(side_stream.current_stream(), &unfinished));
  };
  work();
  std::move(abandon).Cancel();
  graph->capture_end();
  // The first launch uploads the graph. Do it here, so that the first timed step does not pay for
  // it.
  graph->replay();
  torch::cuda::synchronize(device.index());
  return {[graph] { graph->replay(); }, graph->pool(), side_stream.current_stream().unwrap()};
}

}  // namespace trainmark::cuda
