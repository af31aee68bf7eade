// Finds the files of weights in a folder such as a Hugging Face repository.

#ifndef TRAINMARK_COMMON_CHECKPOINT_PUBLISHED_FILES_H_
#define TRAINMARK_COMMON_CHECKPOINT_PUBLISHED_FILES_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"

namespace trainmark {

// Returns the files that together hold the model at `path`. For the index of a sharded model, such
// as model.safetensors.index.json, these are its shards, and for any other file it is that file. A
// folder stands for its index, else its model.safetensors, else its only safetensors file, and then
// for the same in PyTorch's format. The result is empty if the folder has none of them.
absl::StatusOr<std::vector<Path>> FindWeightFiles(const Path& path);

// Returns the JSON object in the file `name` of the folder that `path` is, or that it is the model
// of. The object is empty if there is no such file.
absl::StatusOr<Json> ReadJsonBesideWeights(const Path& path, std::string_view name);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_PUBLISHED_FILES_H_
