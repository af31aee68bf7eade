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

// A data set that is a stretch of the samples of several sources, taken one after the other. Its
// batches have "labels" [N] and "dense" [N, 13] in fp32, and "ids" [N, columns] in int32.
class Clicks final : public Dataset {
 public:
  using Sources = std::vector<std::shared_ptr<const Samples>>;

  Clicks(Sources sources, int64_t first, int64_t size, int64_t columns,
         dlrm::Order order = dlrm::Order::kStored);

  int64_t size() const override { return size_; }
  // Of the sources' checksums, and of some samples that are spread over the whole.
  std::string Fingerprint() const override;
  // Bad input if one of those samples cannot be read.
  absl::StatusOr<Batch> LoadProbes() const;
  std::string ContentDigest() const override { return content_digest_; }

  void SetContentDigest(std::string digest) { content_digest_ = std::move(digest); }
  // From now on it reads the same samples from `shuffled`, in that one's order. The fingerprint
  // stays.
  void ReadFrom(std::shared_ptr<const Samples> shuffled);

  std::shared_ptr<const Sampler> Order(uint64_t seed, int64_t batch_size) const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  Sources sources_;
  int64_t first_;
  int64_t size_;
  int64_t columns_;
  dlrm::Order order_;
  std::string content_digest_;
  std::string fingerprint_;  // Only after ReadFrom.
};

// Samples [first, first + count) of a data set, or as many of them as it has.
absl::StatusOr<Batch> LoadRange(const Dataset& dataset, int64_t first, int64_t count);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_CLICKS_H_
