// The folder that a command fills with its results.

#ifndef TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_
#define TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/files.h"

namespace trainmark::cli {

// The default of --out: "runs/check-20260131-235959".
std::string DatedFolder(std::string_view command);

// Bad input unless --out is absent or an empty folder.
absl::Status CheckOutIsEmpty(const Path& folder);

// CreateFolder, with a failure as bad input that names the flag which chose the place.
absl::Status CreateFolderOf(std::string_view flag, const Path& folder);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_OUT_FOLDER_H_
