#ifndef TRAINMARK_COMMON_TRAIN_OUTPUT_FOLDER_H_
#define TRAINMARK_COMMON_TRAIN_OUTPUT_FOLDER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/train/workload.h"

namespace trainmark {

// Where `predict` puts the files that it makes, which are `kind`, such as "pictures": in a folder
// of that name below --out, or below a new folder in runs/. That folder does not exist yet.
absl::StatusOr<Path> ClaimOutputFolder(const WorkloadContext& context, std::string_view kind);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_OUTPUT_FOLDER_H_
