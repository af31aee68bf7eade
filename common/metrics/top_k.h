// Top-k classification accuracy over all ranks.
//
//   TopKAccuracy accuracy({1, 5}, device);
//   accuracy.Add(logits, labels);  // For each batch.
//   const double top1 = accuracy.Compute(communicator)[0];

#ifndef TRAINMARK_COMMON_METRICS_TOP_K_H_
#define TRAINMARK_COMMON_METRICS_TOP_K_H_

#include <cstdint>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark {

// Measures the fraction of samples whose label is among the k highest logits. It keeps integer
// counts, so the result is exact however the samples are divided among batches and ranks.
//
// A tie goes to the lower class index, as in argmax. A sample with a NaN logit counts as wrong.
// With k or fewer classes, every sample without a NaN counts as correct.
class TopKAccuracy {
 public:
  TopKAccuracy(const std::vector<int64_t>& ks, torch::Device device);

  // scores: [N, classes]. labels: [N] int64. Does not wait for the device.
  void Add(const torch::Tensor& scores, const torch::Tensor& labels);

  // Collective. Returns the accuracy for each k, in [0, 1]. At least one rank must have added a
  // sample.
  std::vector<double> Compute(Communicator& communicator) const;

 private:
  torch::Tensor ks_;
  torch::Tensor correct_;
  int64_t samples_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_TOP_K_H_
