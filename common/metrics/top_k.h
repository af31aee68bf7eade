#ifndef TRAINMARK_COMMON_METRICS_TOP_K_H_
#define TRAINMARK_COMMON_METRICS_TOP_K_H_

#include <cstdint>
#include <vector>

#include "common/distributed/communicator.h"
#include "torch/types.h"

namespace trainmark {

// The share of samples whose label is among the k best scores. It counts, so the result is exact
// however the samples are divided among batches and ranks.
//
// A tie goes to the lower class, as argmax has it. A NaN among a sample's scores makes it wrong.
// With k or fewer classes every other sample is right.
class TopKAccuracy {
 public:
  TopKAccuracy(const std::vector<int64_t>& ks, torch::Device device);

  // scores: [N, classes]. labels: [N] int64. Does not wait for the device.
  void Add(const torch::Tensor& scores, const torch::Tensor& labels);

  // Over all ranks, for each k. Some rank must have added a sample.
  std::vector<double> Compute(Communicator& communicator) const;

 private:
  torch::Tensor ks_;
  torch::Tensor right_;
  int64_t samples_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_TOP_K_H_
