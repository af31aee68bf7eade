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
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// Reads the samples of one Part directly from torchrec's memory-mapped NumPy arrays. Open checks
// the arrays' types and shapes, and Read checks the values.
class ArraySamples final : public SampleSource {
 public:
  static absl::StatusOr<std::unique_ptr<ArraySamples>> Open(const Part& part, const Shape& shape,
                                                            const InputConfig& input);

  int64_t size() const override { return dense_.shape[0]; }
  absl::Status Read(int64_t index, SampleOutput sample) const override;

  // Whether the files hold all multi-hot ids, so that none need to be synthesized.
  bool has_multi_hot() const { return !bags_.empty(); }
  // The files that the samples are read from.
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
  std::vector<NpyArray> bags_;  // One array per table. If set, ids_ is unused.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ARRAY_SAMPLES_H_
