#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_FRAME_FILE_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_FRAME_FILE_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/checked_file.h"
#include "common/data/data_cache.h"
#include "torch/types.h"

namespace trainmark::video {

// A file in the cache with a row of equal size for each frame of a clip. Beside it, <name>.crc32c
// has a checksum for each row.
class FrameFile {
 public:
  // `row` is the shape of one frame.
  FrameFile(Path path, std::vector<int64_t> row, torch::Dtype type);

  // Returns the number of frames. If the file is absent, or is found to be damaged,
  // `write` first makes it at the path that it is given. One process does so, and the others wait.
  absl::StatusOr<int64_t> Ensure(const DataCache& cache,
                                 absl::FunctionRef<absl::Status(const Path&)> write) const;

  // A Clip::Reader. Bad input if one of these frames is damaged.
  absl::StatusOr<torch::Tensor> operator()(const torch::Tensor& numbers) const;

  const Path& path() const { return path_; }

 private:
  Path ChecksumsPath() const { return path_.string() + ".crc32c"; }
  absl::StatusOr<CheckedFile> Open() const;
  absl::Status Make(absl::FunctionRef<absl::Status(const Path&)> write, const Path& part) const;

  Path path_;
  std::vector<int64_t> row_;
  torch::Dtype type_;
  int64_t row_bytes_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_FRAME_FILE_H_
