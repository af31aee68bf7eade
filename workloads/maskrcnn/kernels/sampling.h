#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::maskrcnn {

// For each image.
struct Quota {
  int64_t total;
  int64_t positives;  // At most so many of those.
};

// What a draw depends on. The tensors are int64, on the device.
struct DrawKey {
  torch::Tensor seed;
  torch::Tensor step;
  torch::Tensor ids;  // Of the images.
  uint32_t purpose;
};

// Chooses boxes at random, and the same on every device.
//   matches: [N, A], as Match gives them.
// Returns [N, quota.total] int64: the numbers of positive boxes, then of background, then -1.
torch::Tensor Sample(const torch::Tensor& matches, Quota quota, const DrawKey& key);

torch::Tensor SampleReference(const torch::Tensor& matches, Quota quota, const DrawKey& key);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_
