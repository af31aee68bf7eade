#include "workloads/dlrm/data/array_samples.h"

#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::dlrm {
namespace {

int64_t ColumnsOf(const NpyArray& array) { return array.shape.size() == 2 ? array.shape[1] : 1; }

// Returns one element of an array whose type is either Narrow (4 bytes) or Wide (8 bytes).
template <typename Narrow, typename Wide>
Wide ElementOf(const NpyArray& array, int64_t row, int64_t column) {
  const auto read = [&]<typename T>(T value) -> Wide {
    std::memcpy(&value, &array.bytes[(row * ColumnsOf(array) + column) * sizeof value],
                sizeof value);
    return value;
  };
  return array.type[2] == '4' ? read(Narrow()) : read(Wide());
}

}  // namespace

ArraySamples::ArraySamples(Part part, Shape shape, const InputConfig& input)
    : part_(std::move(part)),
      shape_(std::move(shape)),
      counts_(input.counts()),
      hashed_(input.ids() == InputConfig::hashed) {}

absl::StatusOr<std::unique_ptr<ArraySamples>> ArraySamples::Open(const Part& part,
                                                                 const Shape& shape,
                                                                 const InputConfig& input) {
  if (part.dense.empty() || part.labels.empty() ||
      (part.sparse.empty() && part.multi_hot.empty())) {
    return BadInput("it lacks %s_%s", part.stem,
                    part.dense.empty()    ? "dense.npy"
                    : part.labels.empty() ? "labels.npy"
                                          : "sparse.npy, or that day's sparse_multi_hot.npz");
  }
  std::unique_ptr<ArraySamples> samples(new ArraySamples(part, shape, input));
  TM_ASSIGN_OR_RETURN(samples->dense_, samples->OpenArray(part.dense, 'f', kDenseFeatures));
  TM_ASSIGN_OR_RETURN(samples->labels_, samples->OpenArray(part.labels, 'i', 1));
  if (part.sparse.empty() || (shape.multi_hot() && !part.multi_hot.empty())) {
    TM_RETURN_IF_ERROR(At(part.multi_hot.filename().string(), samples->OpenBags()));
  } else {
    TM_ASSIGN_OR_RETURN(samples->ids_, samples->OpenArray(part.sparse, 'i', kTables));
  }
  return samples;
}

absl::StatusOr<NpyArray> ArraySamples::OpenArray(const Path& file, char kind, int64_t columns) {
  TM_ASSIGN_OR_RETURN(files_.emplace_back(), MappedFile::Open(file));
  absl::StatusOr<NpyArray> array = ParseNpy(files_.back().contents());
  TM_RETURN_IF_ERROR(
      At(file.filename().string(), array.ok() ? Check(*array, kind, columns) : array.status()));
  return array;
}

absl::Status ArraySamples::OpenBags() {
  TM_ASSIGN_OR_RETURN(files_.emplace_back(), MappedFile::Open(part_.multi_hot));
  TM_ASSIGN_OR_RETURN(const auto arrays, ParseNpz(files_.back().contents()));
  for (int table = 0; table < kTables; ++table) {
    const auto found = arrays.find(absl::StrCat(table));
    if (found == arrays.end()) return BadInput("it lacks %d.npy", table);
    // A one-hot model reads only a bag's first id, from which the other ids were derived.
    const int64_t columns = shape_.multi_hot() ? shape_.tables[table].ids
                                               : std::max<int64_t>(ColumnsOf(found->second), 1);
    TM_RETURN_IF_ERROR(At(absl::StrCat(table, ".npy, which must fit model.multi_hot"),
                          Check(bags_.emplace_back(found->second), 'i', columns)));
  }
  return absl::OkStatus();
}

absl::Status ArraySamples::Check(const NpyArray& array, char kind, int64_t columns) const {
  if (array.type[1] != kind || array.type[2] < '4') {
    return BadInput("its type is '%s', and should be %s", array.type,
                    kind == 'f' ? "float32 or float64" : "int32 or int64");
  }
  const bool first = dense_.shape.empty();
  if (array.shape.empty() || array.shape.size() > 2 || ColumnsOf(array) != columns ||
      (!first && array.shape[0] != size())) {
    return BadInput("its shape is [%s], and should be [%s, %d]", absl::StrJoin(array.shape, ", "),
                    first ? "rows" : absl::StrCat(size()), columns);
  }
  return absl::OkStatus();
}

// Maps an id to a table row. A negative hashed id is read as unsigned, to match the text format.
// Any other negative id takes NumPy's non-negative remainder, as in torchrec.
int32_t ArraySamples::RowOf(const NpyArray& ids, int64_t sample, int64_t column,
                            int32_t rows) const {
  const int64_t id = ElementOf<int32_t, int64_t>(ids, sample, column);
  if (id >= 0) return id < rows ? id : id % rows;
  return hashed_ ? static_cast<uint32_t>(id) % rows : (id % rows + rows) % rows;
}

absl::Status ArraySamples::Read(int64_t index, SampleOutput sample) const {
  const int64_t label = ElementOf<int32_t, int64_t>(labels_, index, 0);
  if (label != 0 && label != 1) {
    return BadInput("%s, row %d: the label is %d, not 0 or 1", part_.labels.string(), index, label);
  }
  *sample.label = label;
  for (int i = 0; i < kDenseFeatures; ++i) {
    // The arrays store ln(count + 3), which is minus infinity for a count of -3.
    const float stored = std::max(ElementOf<float, double>(dense_, index, i), 0.0);
    sample.dense[i] = counts_ == InputConfig::log_plus_three
                          ? stored
                          : LogTransform(counts_, std::exp(stored) - 3);
    if (!std::isfinite(sample.dense[i])) {
      return BadInput("%s, row %d: column %d is %g, which is not the logarithm of a count",
                      part_.dense.string(), index, i, stored);
    }
  }
  for (int table = 0; table < kTables; ++table) {
    const auto [rows, first_column, ids] = shape_.tables[table];
    if (!has_multi_hot()) ExpandToMultiHot(shape_, table, RowOf(ids_, index, table, rows), sample);
    for (int i = 0; has_multi_hot() && i < ids; ++i) {
      sample.ids[first_column + i] = RowOf(bags_[table], index, i, rows);
    }
  }
  return absl::OkStatus();
}

}  // namespace trainmark::dlrm
