// Randomly samples the positive and background boxes that a loss is computed over, like
// torchvision's BalancedPositiveNegativeSampler.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::maskrcnn {

// How many boxes to sample from each image.
struct Quota {
  int64_t total;
  int64_t positives;  // At most this many of the total are positive.
};

// The inputs that determine the random choice. The tensors are int64, on the device.
struct SamplingKey {
  torch::Tensor seed;
  torch::Tensor step;
  torch::Tensor ids;  // [N]: the sample id of each image.
  uint32_t purpose;
};

// Chooses boxes at random. Every device makes the same choice for the same key.
//   matches: [N, A], the result of Match.
// Returns [N, quota.total] int64: the indices of positive boxes, then those of background boxes,
// then -1 as padding.
torch::Tensor Sample(const torch::Tensor& matches, Quota quota, const SamplingKey& key);

torch::Tensor SampleReference(const torch::Tensor& matches, Quota quota, const SamplingKey& key);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_SAMPLING_H_
