// Where a data set's samples come from.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/row.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// One sample's place in a batch.
struct Sample {
  float* label;
  float* dense;  // kCounts of them.
  int32_t* ids;  // Shape::columns of them, each a row of its table.
};

class Samples {
 public:
  virtual ~Samples() = default;
  virtual int64_t size() const = 0;
  // Of all the samples, or 0 if that would take reading them.
  virtual uint32_t checksum() const { return 0; }

  // Several threads call this at once.
  virtual absl::Status Read(int64_t index, Sample sample) const = 0;
};

// What a count becomes.
float Logarithm(InputConfig::Counts kind, float count);

// Gives a sample its ids for one table, from a single one: that id's row, and then rows that a hash
// of the table and that row picks. They are the same in every run.
void Expand(const Shape& shape, int table, int32_t row, Sample sample);

// Rows in memory, which must outlive this, with their ids as `input` says they are prepared.
class RowSamples : public Samples {
 public:
  RowSamples(std::span<const Row> rows, Shape shape, const InputConfig& input);

  int64_t size() const override { return rows_.size(); }
  absl::Status Read(int64_t index, Sample sample) const override;

 protected:
  void Convert(const Row& row, Sample sample) const;

 private:
  std::span<const Row> rows_;
  Shape shape_;
  InputConfig::Counts counts_;
  bool renumbered_;
  uint32_t first_id_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLES_H_
