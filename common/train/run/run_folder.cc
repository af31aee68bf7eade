#include "common/train/run/run_folder.h"

#include <map>
#include <optional>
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

// Returns an existing file whose name a run would also use, if there is one.
std::optional<Path> FindConflictingFile(const Path& folder) {
  const auto is_there = [](const Path& path) {
    std::error_code absent;
    return exists(symlink_status(path, absent));
  };
  for (const std::string_view name : {kEnvironmentFile, kMetricsFile, kTimelineFile}) {
    if (is_there(folder / name)) return folder / name;
  }
  // Maps each subfolder to the prefix of the files that a run writes there.
  for (const auto& [name, start] : std::map<std::string_view, std::string_view>{
           {kLogsFolder, "rank-"}, {kProfileFolder, "rank-"}, {kResultsFolder, ""}}) {
    if (!is_there(folder / name)) continue;
    const auto entries = ListFolder(folder / name);
    if (!entries.ok()) return folder / name;
    for (const Path& entry : *entries) {
      if (entry.filename().native().starts_with(start)) return entry;
    }
  }
  return std::nullopt;
}

// If `file` exists, renames it from name.ext to name.<n>.ext with the lowest unused n.
absl::Status RotateFile(const Path& file) {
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
  const std::optional<Path> foreign = FindConflictingFile(path);
  if (!foreign) return absl::OkStatus();
  return BadInput("%s exists, and a run would write there; choose another --out",
                  foreign->string());
}

absl::StatusOr<RunFolder> RunFolder::Claim(const Path& path, std::string_view stem, bool resume) {
  TM_ASSIGN_OR_RETURN(Path folder, path.empty() ? CreateNewFolder(stem) : path);
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  TM_ASSIGN_OR_RETURN(std::unique_ptr<FileLock> lock, FileLock::Try(folder / ".lock"));
  if (!lock) return BadInput("another process is running in %s", folder.string());
  if (!resume) TM_RETURN_IF_ERROR(CheckHoldsNoRun(folder));
  return RunFolder(std::move(folder), std::move(lock));
}

absl::Status RunFolder::Begin(std::string_view config, std::string_view environment) const {
  TM_RETURN_IF_ERROR(WriteFileAtomically(path_ / kConfigFile, config));
  TM_RETURN_IF_ERROR(RemoveRecursively(path_ / kSummaryFile));
  TM_RETURN_IF_ERROR(RotateFile(path_ / kMllogFile));
  TM_RETURN_IF_ERROR(RotateFile(path_ / kEnvironmentFile));
  TM_RETURN_IF_ERROR(WriteFileAtomically(path_ / kEnvironmentFile, environment));
  return CreateFolder(path_ / kLogsFolder);
}

}  // namespace trainmark
