// The interface through which ClickDataset reads samples, and the feature transforms that its
// implementations share.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/row.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// Points to where one sample is to be written in a batch.
struct SampleOutput {
  float* label;
  float* dense;  // [kDenseFeatures]
  int32_t* ids;  // [Shape::columns]. Each id is a row of its table.
};

class SampleSource {
 public:
  virtual ~SampleSource() = default;
  virtual int64_t size() const = 0;
  // A checksum of all the samples, or 0 if computing it would require reading them.
  virtual uint32_t checksum() const { return 0; }

  // Several threads call this at once.
  virtual absl::Status Read(int64_t index, SampleOutput sample) const = 0;
};

// Converts a raw count into a dense feature: ln(max(count + 3, 1)) or ln(max(count + 1, 1)).
float LogTransform(InputConfig::Counts kind, float count);

// Writes a sample's multi-hot ids for one table. The first id is `row`, and the others are chosen
// by a hash of `table` and `row`, so they are the same in every run.
void ExpandToMultiHot(const Shape& shape, int table, int32_t row, SampleOutput sample);

// Reads samples from rows in memory, which must outlive this object. If input.ids is `renumbered`,
// the rows' ids must have been renumbered already.
class RowSamples : public SampleSource {
 public:
  RowSamples(std::span<const Row> rows, Shape shape, const InputConfig& input);

  int64_t size() const override { return rows_.size(); }
  absl::Status Read(int64_t index, SampleOutput sample) const override;

 protected:
  void Convert(const Row& row, SampleOutput sample) const;

 private:
  std::span<const Row> rows_;
  Shape shape_;
  InputConfig::Counts counts_;
  bool renumbered_;
  uint32_t first_id_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_
