// Synthetic click data, for timing and for runs without --data.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "common/base/random.h"
#include "workloads/dlrm/data/samples.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// Samples with uniformly random ids. The click probability depends on one dense feature, on the ids
// of four tables, and on an interaction between two more tables. Labels are drawn with that
// probability, so no model can reach an AUC of 1. The samples depend on the name of the split, not
// on the run's seed.
class GeneratedSamples final : public SampleSource {
 public:
  GeneratedSamples(std::string_view split, int64_t size, Shape shape)
      : key_(0, split), size_(size), shape_(std::move(shape)) {}

  int64_t size() const override { return size_; }
  absl::Status Read(int64_t index, SampleOutput sample) const override;

 private:
  RandomKey key_;
  int64_t size_;
  Shape shape_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_
