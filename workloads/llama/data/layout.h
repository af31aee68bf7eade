// Finds the pairs of .bin and .idx files in --data, and the split that each belongs to.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

// Each pair is a path without its ending. Either of the two splits may be empty.
struct Layout {
  std::vector<Path> all;
  std::vector<Path> training;
  std::vector<Path> validation;
};

// `data` is a folder of pairs, which may be in subfolders named after splits, or it is one pair
// with or without an ending. A pair validates if its name or subfolder has a word such as "val", or
// else "test". It trains if it has "train" or no such word. The names in `input` narrow either
// choice.
absl::StatusOr<Layout> FindPairs(const Path& data, const InputConfig& input);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_LAYOUT_H_
