// The files of PyTorch's torch.save: zip archives, and the plain streams of PyTorch before 1.6.

#ifndef TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_
#define TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_

#include <string_view>
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/tensor_file.h"
#include "common/logging/journal.h"

namespace trainmark {

// Goes by the file's first bytes. False if it cannot be read.
bool IsTorchFile(const Path& path);

// The model's tensors, on the host, wherever they were when they were saved. It says which part of
// the file it took. Nothing in the file is run. Of a dict with several models, it takes
// `entry` if there is one.
absl::StatusOr<TensorFile> ReadTorchFile(const Path& path, Journal& journal,
                                         std::string_view entry = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_
