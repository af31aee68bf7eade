// The interface through which a workload supplies its samples. For data that fits in memory, see
// tensor_dataset.h.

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

// A map-style data set that loads a whole batch at a time.
class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual int64_t size() const = 0;

  // Identifies the data set as well as is possible without reading the samples. Moving the data to
  // another path must not change the fingerprint.
  virtual std::string Fingerprint() const = 0;

  // A digest of everything that is read from the samples, for a data set whose fingerprint covers
  // less than that. A run resumes only if both the fingerprint and this digest are unchanged.
  virtual std::string ContentDigest() const { return ""; }

  // Returns the order in which training visits the samples, for the given global batch size.
  virtual std::shared_ptr<const Sampler> Order(uint64_t seed, int64_t /*batch_size*/) const {
    return std::make_shared<RandomSampler>(size(), seed);
  }

  // Returns a group number for each sample, if each training batch must come from a single group.
  virtual std::vector<int> Groups() const { return {}; }

  // Whether all batches of one size have the same shapes. If so, the ranks need not agree on which
  // graph to replay, which saves a round trip between the hosts in each step.
  virtual bool HasFixedShapes() const { return false; }

  // Whether most batches have one of the shapes of the workload's generated data. If not, no graph
  // is captured, since it would only hold memory.
  virtual bool HasRecurringShapes() const { return true; }

  // Loads the samples in `ids`, which may be empty. Each tensor is either on the host, or on the
  // run's device with no work on it still pending. Several threads call this at once, and the
  // result must depend only on `ids` and the run's seed.
  virtual absl::StatusOr<Batch> Load(const BatchIds& ids) const = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DATASET_H_
