// Reads files written by torch.save: both zip archives and the legacy format from before PyTorch
// 1.6.

#ifndef TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_
#define TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_

#include <string_view>
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/tensor_file.h"
#include "common/logging/journal.h"

namespace trainmark {

// Judges by the file's first bytes. Returns false if the file cannot be read.
bool IsTorchFile(const Path& path);

// Returns the model's tensors on the host, whatever device they were saved from. No code in the
// file is run. If the file is a dict of several models and has the key `entry`, that model is
// taken. If the model is nested in the file, a line in `journal` says which entry was used.
absl::StatusOr<TensorFile> ReadTorchFile(const Path& path, Journal& journal,
                                         std::string_view entry = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_TORCH_FILE_H_
