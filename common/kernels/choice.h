// Decides between each fast path and its plain twin.

#ifndef TRAINMARK_COMMON_KERNELS_CHOICE_H_
#define TRAINMARK_COMMON_KERNELS_CHOICE_H_

#include <span>
#include <string>
#include <vector>

#include "c10/core/Device.h"
#include "common/kernels/choice.pb.h"

namespace trainmark {

// The kernels, and the other fast paths that have a twin.
enum class Kernel {
  kBatchNorm,
  kConvolution,
  kMomentum,
  kPixels,
  kPrefetch,
  kNvjpeg,
  kGraph,
  kEmbedding,
  kAdagrad,
  kLinear,
  kBiasRelu,
  kRoiAlign,
  kNms,
  kMatching,
  kSampling,
  kMaskTargets,
  kAdaptiveNorm,
  kAdamW,
  kAttention
};

enum class KernelChoice {
  kProven,     // Those that have been tested and found faster on this kind of device.
  kAll,        // Every one that exists for the device.
  kReference,  // None.
};

// For the whole process. It starts as kProven.
void ChooseKernels(KernelChoice choice, const FastPathsConfig& exceptions = {});

// `proven_here` is false for a call that the path's proof does not cover, as in another precision.
bool UseFast(Kernel kernel, c10::Device device, bool proven_here = true);

// Whether the device takes a GPU's paths: it is one, or a CPU that emulates one.
bool ActsAsGpu(c10::Device device);

// The names of those that UseFast on this device, of all or of those `among` that are given.
std::vector<std::string> FastPathsInUse(c10::Device device, std::span<const Kernel> among = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CHOICE_H_
