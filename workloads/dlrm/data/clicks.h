// DLRM's Dataset. A batch of N samples holds:
//   "labels"  [N] fp32, 0 or 1
//   "dense"   [N, 13] fp32, log-transformed counts
//   "ids"     [N, Shape::columns] int32, rows of the embedding tables

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_CLICKS_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_CLICKS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "workloads/dlrm/data/order.h"
#include "workloads/dlrm/data/samples.h"

namespace trainmark::dlrm {

// The samples [first, first + size) of the concatenation of `sources`.
class ClickDataset final : public Dataset {
 public:
  using Sources = std::vector<std::shared_ptr<const SampleSource>>;

  ClickDataset(Sources sources, int64_t first, int64_t size, int64_t columns,
               dlrm::Order order = dlrm::Order::kStored);

  int64_t size() const override { return size_; }
  bool HasFixedShapes() const override { return true; }
  // Hashes the sources' checksums and the probe samples.
  std::string Fingerprint() const override;
  // Loads 256 evenly spaced samples. Returns bad input if any of them cannot be read.
  absl::StatusOr<Batch> LoadProbeSamples() const;
  std::string ContentDigest() const override { return content_digest_; }

  void SetContentDigest(std::string digest) { content_digest_ = std::move(digest); }
  // Switches to `shuffled`, which holds the same samples in another order. The fingerprint does not
  // change.
  void UseShuffledCopy(std::shared_ptr<const SampleSource> shuffled);

  std::shared_ptr<const Sampler> Order(uint64_t seed, int64_t batch_size) const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  Sources sources_;
  int64_t first_;
  int64_t size_;
  int64_t columns_;
  dlrm::Order order_;
  std::string content_digest_;
  std::string fingerprint_;  // Set only by UseShuffledCopy.
};

// Loads the samples [first, first + count), or fewer if the data set ends before that.
absl::StatusOr<Batch> LoadRange(const Dataset& dataset, int64_t first, int64_t count);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_CLICKS_H_
