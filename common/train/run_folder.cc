#include "common/train/run_folder.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"

namespace trainmark {
namespace {

absl::StatusOr<Path> CreateNewFolder(std::string_view stem) {
  const Path parent = std::filesystem::absolute("runs");
  TM_RETURN_IF_ERROR(CreateFolder(parent));
  const std::string name =
      absl::StrCat(stem, absl::FormatTime("-%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone()));
  for (int number = 1;; ++number) {
    Path path = parent / (number == 1 ? name : absl::StrCat(name, "-", number));
    // An error is reported when the folder is claimed.
    if (std::error_code error; create_directory(path, error) || error) return path;
  }
}

absl::Status NumberEarlier(const Path& file) {
  for (int number = 1; Exists(file); ++number) {
    const Path earlier =
        Path(file).replace_extension(absl::StrCat(number, file.extension().string()));
    if (!Exists(earlier)) TM_RETURN_IF_ERROR(Rename(file, earlier));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckHoldsNoRun(const Path& path) {
  for (const std::string_view name : {kConfigFile, kMllogFile, kSummaryFile, kCheckpointsFolder}) {
    if (Exists(path / name)) {
      return BadInput(
          "%s already holds a run (%s); choose another --out, or train on with --resume",
          path.string(), name);
    }
  }
  if (Exists(path) && !IsFolder(path)) return BadInput("--out=%s is not a folder", path.string());
  return absl::OkStatus();
}

absl::StatusOr<RunFolder> RunFolder::Claim(const Path& path, std::string_view stem, bool resume) {
  TM_ASSIGN_OR_RETURN(Path folder, path.empty() ? CreateNewFolder(stem) : path);
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  TM_ASSIGN_OR_RETURN(File lock, File::OpenForAppending(folder / ".lock"));
  if (!lock.TryLock()) return BadInput("another process is running in %s", folder.string());
  if (!resume) TM_RETURN_IF_ERROR(CheckHoldsNoRun(folder));
  return RunFolder(std::move(folder), std::move(lock));
}

absl::Status RunFolder::Begin(std::string_view config, std::string_view environment) const {
  TM_RETURN_IF_ERROR(WriteFileAtomically(path_ / kConfigFile, config));
  TM_RETURN_IF_ERROR(RemoveRecursively(path_ / kSummaryFile));
  TM_RETURN_IF_ERROR(NumberEarlier(path_ / kMllogFile));
  TM_RETURN_IF_ERROR(NumberEarlier(path_ / kEnvironmentFile));
  TM_RETURN_IF_ERROR(WriteFileAtomically(path_ / kEnvironmentFile, environment));
  return CreateFolder(path_ / kLogsFolder);
}

}  // namespace trainmark
