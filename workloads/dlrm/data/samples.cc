#include "workloads/dlrm/data/samples.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/random.h"
#include "workloads/dlrm/data/vocabulary.h"

namespace trainmark::dlrm {

float LogTransform(InputConfig::Counts kind, float count) {
  return std::log(std::max(count + (kind == InputConfig::log_plus_three ? 3 : 1), 1.0f));
}

void ExpandToMultiHot(const Shape& shape, int table, int32_t row, SampleOutput sample) {
  constexpr RandomKey kKey(0, "multi-hot");
  const auto [rows, first_column, ids] = shape.tables[table];
  sample.ids[first_column] = row;
  std::array<uint32_t, 4> bits = {};
  for (uint32_t i = 0; i + 1 < ids; ++i) {
    if (i % 4 == 0) {
      bits = Philox({i, static_cast<uint32_t>(table), static_cast<uint32_t>(row), 0}, kKey.value());
    }
    sample.ids[first_column + 1 + i] = static_cast<int32_t>(uint64_t{bits[i % 4]} * rows >> 32);
  }
}

RowSamples::RowSamples(std::span<const Row> rows, Shape shape, const InputConfig& input)
    : rows_(rows),
      shape_(std::move(shape)),
      counts_(input.counts()),
      renumbered_(input.ids() == InputConfig::renumbered),
      first_id_(input.first_id()) {}

absl::Status RowSamples::Read(int64_t index, SampleOutput sample) const {
  Convert(rows_[index], sample);
  return absl::OkStatus();
}

void RowSamples::Convert(const Row& row, SampleOutput sample) const {
  *sample.label = row.label;
  for (int i = 0; i < kDenseFeatures; ++i) sample.dense[i] = LogTransform(counts_, row.counts[i]);
  for (int table = 0; table < kTables; ++table) {
    uint32_t id = row.ids[table];
    if (renumbered_) id = id == Vocabulary::kUnknown ? 0 : id + first_id_;
    ExpandToMultiHot(shape_, table, id % shape_.tables[table].rows, sample);
  }
}

}  // namespace trainmark::dlrm
