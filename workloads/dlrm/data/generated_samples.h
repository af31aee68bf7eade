#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "common/base/random.h"
#include "workloads/dlrm/data/samples.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// Made-up samples with uniform ids. The chance of a click follows from a count, from the ids of
// four tables, and from the product of two more. Each label is drawn with that chance, so no model
// reaches an AUC of 1. They depend on the name of the split, and not on the run's seed.
class GeneratedSamples final : public Samples {
 public:
  GeneratedSamples(std::string_view split, int64_t size, Shape shape)
      : key_(0, split), size_(size), shape_(std::move(shape)) {}

  int64_t size() const override { return size_; }
  absl::Status Read(int64_t index, Sample sample) const override;

 private:
  RandomKey key_;
  int64_t size_;
  Shape shape_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_GENERATED_SAMPLES_H_
