// Helpers for --out, the folder that a subcommand writes its results to.

#ifndef TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_
#define TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/files.h"

namespace trainmark::cli {

// Returns the default of --out, such as "runs/check-20260131-235959".
std::string DatedFolder(std::string_view command);

// Returns bad input if `folder` exists and is not an empty folder.
absl::Status CheckOutIsEmpty(const Path& folder);

// Like CreateFolder, but a failure is bad input and tells the user to change --<flag>.
absl::Status CreateFolderForFlag(std::string_view flag, const Path& folder);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_
