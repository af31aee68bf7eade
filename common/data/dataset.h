#ifndef TRAINMARK_COMMON_DATA_DATASET_H_
#define TRAINMARK_COMMON_DATA_DATASET_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/data/batch.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"

namespace trainmark {

class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual int64_t size() const = 0;

  // Tells data sets apart, as far as can be done without reading them. Moving one does not change
  // it.
  virtual std::string Fingerprint() const = 0;

  // A digest of all that is read of the samples, if the fingerprint leaves some of that out. A run
  // resumes only if both are unchanged.
  virtual std::string ContentDigest() const { return ""; }

  // The order of training, for global batches of the given size.
  virtual std::shared_ptr<const Sampler> Order(uint64_t seed, int64_t /*batch_size*/) const {
    return std::make_shared<RandomSampler>(size(), seed);
  }

  // A number for each sample, if a training batch should hold samples of one number only.
  virtual std::vector<int> Groups() const { return {}; }

  // Returns the samples, of which there may be none. Each tensor is on the host, or complete on the
  // run's device. Several threads call this at once, and the result must depend on nothing but
  // `ids` and the run's seed.
  virtual absl::StatusOr<Batch> Load(const BatchIds& ids) const = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DATASET_H_
