// Finds the files in --data, and the split that each belongs to.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// The paths are files of text, or else Megatron's pairs without their endings. Either of the two
// splits may be empty.
struct Layout {
  bool is_text = false;
  std::vector<Path> all;
  std::vector<Path> training;
  std::vector<Path> validation;
  std::vector<Path> unread;  // Whatever might be data and is in neither split.
};

// `data` is one file, one pair without its ending, or a folder whose files may be in subfolders
// named after splits. Where there are pairs, text is not read. A file validates if its name or
// subfolder has a word such as "val", or else "test". It trains if it has "train" or no such word.
// The names in `input` narrow either choice.
absl::StatusOr<Layout> FindData(const Path& data, const InputConfig& input);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_
