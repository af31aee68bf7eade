// Decides between each fast kernel and its plain ATen twin.

#ifndef TRAINMARK_COMMON_KERNELS_CHOICE_H_
#define TRAINMARK_COMMON_KERNELS_CHOICE_H_

#include "c10/core/Device.h"

namespace trainmark {

enum class Kernel { kBatchNorm, kConvolution, kMomentum };

enum class KernelChoice {
  kProven,     // Those that have been tested and found faster on this kind of device.
  kAll,        // Every one that exists for the device.
  kReference,  // None.
};

// For the whole process. It starts as kProven.
void ChooseKernels(KernelChoice choice);

bool UseFast(Kernel kernel, c10::Device device);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CHOICE_H_
