#include "tools/trainmark/out_folder.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/status.h"

namespace trainmark::cli {

std::string DatedFolder(std::string_view command) {
  return absl::StrCat("runs/", command,
                      absl::FormatTime("-%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone()));
}

absl::Status CheckOutIsEmpty(const Path& folder) {
  if (!Exists(folder) || (IsFolder(folder) && is_empty(folder))) return absl::OkStatus();
  return BadInput("%s is not an empty folder; choose another --out", folder.string());
}

absl::Status CreateFolderForFlag(std::string_view flag, const Path& folder) {
  const absl::Status made = CreateFolder(folder);
  return made.ok() ? made : BadInput("%s; choose another --%s", made.message(), flag);
}

}  // namespace trainmark::cli
