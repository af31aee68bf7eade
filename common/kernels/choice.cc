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
      // It has been timed against oneDNN on AMD's cores alone. Intel's matrix units would beat it.
      static const bool measured = __builtin_cpu_is("amd") && __builtin_cpu_supports("avx2");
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
