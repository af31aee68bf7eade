#include "workloads/video/eval/frechet.h"

#include <limits>

#include "absl/log/absl_check.h"

namespace trainmark::video {
namespace {

// Marks the eigenvalues of a semi-definite matrix that exceed the rounding error. The others must
// be dropped, because their square roots would add up to a far larger error.
torch::Tensor AboveRounding(const torch::Tensor& values) {
  return values > values.abs().max() * values.size(0) * std::numeric_limits<double>::epsilon();
}

}  // namespace

FeatureMoments::FeatureMoments(int64_t width)
    : products_(torch::zeros({width + 1, width + 1}, torch::kDouble)) {}

void FeatureMoments::Add(const torch::Tensor& features) {
  const torch::Tensor rows = torch::constant_pad_nd(features.cpu().to(torch::kDouble), {1, 0}, 1);
  products_.addmm_(rows.t(), rows);
}

torch::Tensor FeatureMoments::Mean() const { return products_[0].slice(0, 1) / count(); }

torch::Tensor FeatureMoments::Covariance() const {
  const torch::Tensor mean = Mean();
  return (products_.slice(0, 1).slice(1, 1) - count() * mean.outer(mean)) / (count() - 1);
}

double FrechetDistance(const FeatureMoments& first, const FeatureMoments& second) {
  ABSL_CHECK(first.count() > 1 && second.count() > 1);
  const torch::Tensor a = first.Covariance();
  const torch::Tensor b = second.Covariance();
  torch::Tensor distance = (first.Mean() - second.Mean()).square().sum() + a.trace() + b.trace();
  // With a = r * transpose(r), a * b has the eigenvalues of the symmetric transpose(r) * b * r.
  const auto [values, vectors] = torch::linalg_eigh(a);
  const torch::Tensor kept = AboveRounding(values).nonzero().flatten();
  if (kept.numel() > 0) {
    const torch::Tensor root = vectors.index_select(1, kept) * values.index_select(0, kept).sqrt();
    const torch::Tensor products = torch::linalg_eigvalsh(root.t().mm(b).mm(root));
    distance -= 2 * products.masked_select(AboveRounding(products)).sqrt().sum();
  }
  return distance.clamp_min(0).item<double>();
}

}  // namespace trainmark::video
