#include "common/kernels/choice.h"

#include <atomic>

namespace trainmark {
namespace {

std::atomic<KernelChoice> chosen = KernelChoice::kProven;

bool ProvenOnCpu(Kernel kernel) {
  switch (kernel) {
    case Kernel::kBatchNorm:
    case Kernel::kMomentum:
      return true;
    case Kernel::kConvolution: {
      // It has not been timed against oneDNN on Intel's matrix units, nor on its cores before
      // AVX-512.
      static const bool measured =
          __builtin_cpu_is("amd")
              ? __builtin_cpu_supports("avx2")
              : __builtin_cpu_supports("avx512f") && !__builtin_cpu_supports("amx-bf16");
      return measured;
    }
  }
}

}  // namespace

void ChooseKernels(KernelChoice choice) { chosen = choice; }

bool UseFast(Kernel kernel, c10::Device device) {
  if (!device.is_cpu() || chosen == KernelChoice::kReference) return false;
  return chosen == KernelChoice::kAll || ProvenOnCpu(kernel);
}

}  // namespace trainmark
