// Stores the decoded pixels or the VAE latents of one clip in the cache.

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

// A file with one fixed-size row per frame. A second file, <name>.crc32c, has each row's checksum.
class FrameFile {
 public:
  // `row` is the shape of one frame.
  FrameFile(Path path, std::vector<int64_t> row, torch::Dtype type);

  // Returns the number of frames. If the file is missing or is found to be damaged, first calls
  // `write` to create it at the given temporary path. One process writes while the others wait.
  absl::StatusOr<int64_t> Ensure(const DataCache& cache,
                                 absl::FunctionRef<absl::Status(const Path&)> write) const;

  // Serves as a Clip::Reader. Returns bad input if a requested frame is damaged.
  absl::StatusOr<torch::Tensor> operator()(const torch::Tensor& frame_indices) const;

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
