#include "workloads/video/data/frame_file.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/checked_file.h"

namespace trainmark::video {

FrameFile::FrameFile(Path path, std::vector<int64_t> row, torch::Dtype type)
    : path_(std::move(path)),
      row_(std::move(row)),
      type_(type),
      row_bytes_(c10::multiply_integers(row_) * c10::elementSize(type)) {}

absl::StatusOr<int64_t> FrameFile::Ensure(
    const DataCache& cache, absl::FunctionRef<absl::Status(const Path&)> write) const {
  const auto open_if_whole = [&]() -> absl::StatusOr<CheckedFile> {
    TM_ASSIGN_OR_RETURN(CheckedFile file, Open());
    TM_RETURN_IF_ERROR(file.VerifyIfAsked(cache));
    return file;
  };
  if (const auto file = open_if_whole(); file.ok()) return file->size() / row_bytes_;
  TM_RETURN_IF_ERROR(CreateFolder(path_.parent_path()));
  TM_ASSIGN_OR_RETURN(const auto lock, FileLock::Await(path_.string() + ".lock"));
  if (!open_if_whole().ok()) {
    const Path part = path_.string() + ".part";
    const absl::Status made = Make(write, part);
    // Remove the partial file, since the failure may have been a full disk.
    if (!made.ok()) RemoveRecursively(part).IgnoreError();
    TM_RETURN_IF_ERROR(made);
  }
  TM_ASSIGN_OR_RETURN(const CheckedFile file, Open());
  return file.size() / row_bytes_;
}

absl::StatusOr<torch::Tensor> FrameFile::operator()(const torch::Tensor& frame_indices) const {
  TM_ASSIGN_OR_RETURN(const CheckedFile file, Open());
  std::vector<int64_t> shape = row_;
  shape.insert(shape.begin(), frame_indices.size(0));
  torch::Tensor frames = torch::empty(shape, type_);
  const auto wanted = frame_indices.accessor<int64_t, 1>();
  for (int64_t i = 0; i < wanted.size(0); ++i) {
    TM_ASSIGN_OR_RETURN(const std::string_view bytes,
                        file.Read(wanted[i] * row_bytes_, row_bytes_));
    bytes.copy(static_cast<char*>(frames.data_ptr()) + i * row_bytes_, row_bytes_);
  }
  return frames;
}

absl::StatusOr<CheckedFile> FrameFile::Open() const {
  TM_ASSIGN_OR_RETURN(const std::string checksums, ReadFile(ChecksumsPath()));
  TM_ASSIGN_OR_RETURN(CheckedFile file, CheckedFile::Open(path_, checksums, row_bytes_,
                                                          "the prepare command makes it again"));
  if (file.size() % row_bytes_ != 0) return BadInput("%s ends within a frame", path_.string());
  return file;
}

absl::Status FrameFile::Make(absl::FunctionRef<absl::Status(const Path&)> write,
                             const Path& part) const {
  TM_RETURN_IF_ERROR(RemoveRecursively(part));
  TM_RETURN_IF_ERROR(write(part));
  TM_ASSIGN_OR_RETURN(File written, File::OpenForAppending(part));
  TM_RETURN_IF_ERROR(written.Sync());
  TM_ASSIGN_OR_RETURN(const MappedFile mapped, MappedFile::Open(part));
  const std::vector<uint32_t> checksums = BlockChecksums(mapped.contents(), row_bytes_);
  // Remove the old file first, or a reader could find the new checksums beside the damaged file.
  TM_RETURN_IF_ERROR(RemoveRecursively(path_));
  TM_RETURN_IF_ERROR(WriteFileAtomically(ChecksumsPath(), BytesOf(std::span(checksums))));
  return Rename(part, path_);
}

}  // namespace trainmark::video
