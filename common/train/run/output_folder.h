// Chooses the folder for files that a workload's Predict writes, such as annotated pictures.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_OUTPUT_FOLDER_H_
#define TRAINMARK_COMMON_TRAIN_RUN_OUTPUT_FOLDER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/train/workload.h"

namespace trainmark {

// Returns the folder for output files of one `kind`, such as "pictures". It is <--out>/<kind>, or
// <kind> in a new folder under runs/ if there is no --out. If --out names a .jsonl file, it is that
// path without the extension. The folder does not exist yet, and must be outside --data.
absl::StatusOr<Path> ClaimOutputFolder(const WorkloadContext& context, std::string_view kind);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_OUTPUT_FOLDER_H_
