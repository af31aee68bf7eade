#include "common/kernels/choice.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "common/kernels/cpu/amx.h"

namespace trainmark {
namespace {

enum Standing { kAbsent, kUnproven, kProven };

struct FastPath {
  Kernel kernel;
  FastPathsConfig::Name name;
  Standing on_cpu;
  Standing on_gpu;
  // The user's word on it.
  std::atomic<bool> on = false;
  std::atomic<bool> off = false;
};

bool IsAmdWithAvx2() { return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx2"); }

// It has not been timed against oneDNN on Intel's cores before AVX-512.
Standing ConvolutionOnCpu() {
  return IsAmdWithAvx2() || __builtin_cpu_supports("avx512f") ? kProven : kUnproven;
}

// They have not been timed against oneDNN and MKL on Intel's cores without AMX.
Standing ProductsOnCpu() {
  return IsAmdWithAvx2() || cpu::amx::IsAvailable() ? kProven : kUnproven;
}

// A path is proven on GPUs once it has passed the GPU check on one. docs/gpu.md names the card.
auto& Paths() {
  static auto paths = std::array{
      FastPath{Kernel::kBatchNorm, FastPathsConfig::batch_norm, kProven, kUnproven},
      FastPath{Kernel::kConvolution, FastPathsConfig::convolution, ConvolutionOnCpu(), kAbsent},
      FastPath{Kernel::kMomentum, FastPathsConfig::momentum, kProven, kUnproven},
      FastPath{Kernel::kPixels, FastPathsConfig::pixels, kAbsent, kUnproven},
      FastPath{Kernel::kPrefetch, FastPathsConfig::prefetch, kAbsent, kUnproven},
      FastPath{Kernel::kNvjpeg, FastPathsConfig::nvjpeg, kAbsent, kUnproven},
      FastPath{Kernel::kGraph, FastPathsConfig::graph, kAbsent, kUnproven},
      FastPath{Kernel::kEmbedding, FastPathsConfig::embedding, kProven, kUnproven},
      FastPath{Kernel::kAdagrad, FastPathsConfig::adagrad, kProven, kUnproven},
      FastPath{Kernel::kLinear, FastPathsConfig::linear, ProductsOnCpu(), kAbsent},
      FastPath{Kernel::kBiasRelu, FastPathsConfig::bias_relu, kProven, kUnproven},
      FastPath{Kernel::kRoiAlign, FastPathsConfig::roi_align, kProven, kUnproven},
      FastPath{Kernel::kNms, FastPathsConfig::nms, kProven, kUnproven},
      FastPath{Kernel::kMatching, FastPathsConfig::matching, kProven, kUnproven},
      FastPath{Kernel::kSampling, FastPathsConfig::sampling, kProven, kUnproven},
      FastPath{Kernel::kMaskTargets, FastPathsConfig::mask_targets, kProven, kUnproven},
      FastPath{Kernel::kAdaptiveNorm, FastPathsConfig::adaptive_norm, kProven, kUnproven},
      FastPath{Kernel::kAdamW, FastPathsConfig::adamw, kProven, kUnproven},
      FastPath{Kernel::kAttention, FastPathsConfig::attention, ProductsOnCpu(), kAbsent}};
  return paths;
}

std::atomic<KernelChoice> chosen = KernelChoice::kProven;
std::atomic<bool> emulate_gpu = false;

}  // namespace

void ChooseKernels(KernelChoice choice, const FastPathsConfig& exceptions) {
  chosen = choice;
  emulate_gpu = exceptions.emulate_gpu();
  for (FastPath& path : Paths()) {
    path.on = std::ranges::count(exceptions.on(), path.name) > 0;
    path.off = std::ranges::count(exceptions.off(), path.name) > 0;
  }
}

bool UseFast(Kernel kernel, c10::Device device, bool proven_here) {
  const FastPath& path = *std::ranges::find(Paths(), kernel, &FastPath::kernel);
  const Standing standing = ActsAsGpu(device) ? path.on_gpu : path.on_cpu;
  if (standing == kAbsent || path.off) return false;
  return path.on || chosen == KernelChoice::kAll ||
         (chosen == KernelChoice::kProven && standing == kProven && proven_here);
}

bool ActsAsGpu(c10::Device device) { return device.is_cuda() || emulate_gpu; }

std::vector<std::string> FastPathsInUse(c10::Device device, std::span<const Kernel> among) {
  std::vector<std::string> names;
  for (const FastPath& path : Paths()) {
    if (!among.empty() && std::ranges::count(among, path.kernel) == 0) continue;
    if (UseFast(path.kernel, device)) names.push_back(FastPathsConfig::Name_Name(path.name));
  }
  return names;
}

}  // namespace trainmark
