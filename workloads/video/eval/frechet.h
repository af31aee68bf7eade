// The Fréchet distance between normal distributions fitted to two sets of features.

#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_FRECHET_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_FRECHET_H_

#include <cstdint>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark::video {

// Accumulates the mean and covariance of feature vectors, in float64 on the host. Copies of an
// object share the same sums.
class FeatureMoments {
 public:
  explicit FeatureMoments(int64_t width);

  // `features` is [N, width], on any device.
  void Add(const torch::Tensor& features);

  // A collective, after which every rank has the moments of all ranks' features.
  void Merge(Communicator& communicator) { communicator.Sum(products_); }

  int64_t count() const { return products_[0][0].item<double>(); }
  torch::Tensor Mean() const;
  torch::Tensor Covariance() const;  // Divided by count() - 1.

 private:
  // The sum of the outer products of (1, features). Its first row holds the count and the sums.
  torch::Tensor products_;
};

// Each side needs two samples or more. The covariances may be singular.
double FrechetDistance(const FeatureMoments& first, const FeatureMoments& second);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_FRECHET_H_
