#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_ARRAY_SAMPLES_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_ARRAY_SAMPLES_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/npy.h"
#include "workloads/dlrm/data/samples.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// The samples of torchrec's arrays for one part, read where they lie. Opening checks types and
// shapes, and reading checks values.
class ArraySamples final : public Samples {
 public:
  static absl::StatusOr<std::unique_ptr<ArraySamples>> Open(const Part& part, const Shape& shape,
                                                            const InputConfig& input);

  int64_t size() const override { return dense_.shape[0]; }
  absl::Status Read(int64_t index, Sample sample) const override;

  // Whether the files have each table's ids in full, so that none are made up.
  bool has_multi_hot() const { return !bags_.empty(); }
  // The files that it reads.
  std::vector<Path> paths() const {
    return {part_.dense, part_.labels, has_multi_hot() ? part_.multi_hot : part_.sparse};
  }

 private:
  ArraySamples(Part part, Shape shape, const InputConfig& input);
  absl::StatusOr<NpyArray> OpenArray(const Path& file, char kind, int64_t columns);
  absl::Status OpenBags();
  absl::Status Check(const NpyArray& array, char kind, int64_t columns) const;
  int32_t RowOf(const NpyArray& ids, int64_t sample, int64_t column, int32_t rows) const;

  Part part_;
  Shape shape_;
  InputConfig::Counts counts_;
  bool hashed_;
  std::vector<MappedFile> files_;
  NpyArray dense_;
  NpyArray labels_;
  NpyArray ids_;
  std::vector<NpyArray> bags_;  // In place of ids_, one for each table.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ARRAY_SAMPLES_H_
