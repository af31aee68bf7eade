#include "common/kernels/choice.h"

#include <atomic>

#include "hwy/targets.h"

namespace trainmark {
namespace {

std::atomic<KernelChoice> chosen = KernelChoice::kProven;

bool ProvenOnCpu(Kernel kernel) {
  switch (kernel) {
    case Kernel::kBatchNorm:
    case Kernel::kMomentum:
      return true;
    case Kernel::kConvolution: {
      // It has been timed against oneDNN only on processors whose widest vectors are AVX2's.
      static const bool avx2_only = (hwy::SupportedTargets() & (HWY_AVX2 | HWY_AVX3)) == HWY_AVX2;
      return avx2_only;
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
