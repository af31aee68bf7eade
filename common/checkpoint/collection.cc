#include "common/checkpoint/collection.h"

#include <unistd.h>

#include <cerrno>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

constexpr std::string_view kPrefix = "step-";

absl::Status SetAside(const Path& path, std::string_view suffix) {
  Path other = absl::StrCat(path.string(), suffix);
  while (Exists(other)) other += suffix;
  return Rename(path, other);
}

absl::Status Link(const Path& link, int64_t step) {
  // A program that copied the run folder may have replaced the link with a copy of its target.
  if (Exists(link) && !is_symlink(link)) TM_RETURN_IF_ERROR(SetAside(link, ".copy"));
  const Path staging = link.parent_path() / ".link";
  TM_RETURN_IF_ERROR(RemoveRecursively(staging));
  if (symlink(CheckpointName(step).c_str(), staging.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot make the link ", link.string()));
  }
  return Rename(staging, link);
}

// The folder is renamed first, so that a crash cannot leave a half-deleted checkpoint behind.
absl::Status RemoveCheckpoint(const Path& folder) {
  const Path doomed = folder.parent_path() / ".removed";
  TM_RETURN_IF_ERROR(RemoveRecursively(doomed));
  TM_RETURN_IF_ERROR(Rename(folder, doomed));
  return RemoveRecursively(doomed);
}

absl::Status RemoveDanglingLinks(const Path& parent) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(parent));
  for (const Path& entry : entries) {
    if (is_symlink(entry) && !Exists(entry)) TM_RETURN_IF_ERROR(RemoveRecursively(entry));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::set<Path>> LinkedNames(const Path& parent) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(parent));
  std::set<Path> names;
  for (const auto& entry : entries) {
    std::error_code dangling;
    if (entry.is_symlink()) names.insert(canonical(entry.path(), dangling).filename());
  }
  return names;
}

}  // namespace

std::string CheckpointName(int64_t step) { return absl::StrFormat("%s%08d", kPrefix, step); }

absl::StatusOr<std::map<int64_t, Path, std::greater<>>> ListCheckpoints(const Path& parent) {
  std::map<int64_t, Path, std::greater<>> by_step;
  if (!Exists(parent)) return by_step;
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(parent));
  for (const Path& folder : entries) {
    const std::string name = folder.filename();
    std::string_view digits = name;
    int64_t step = 0;
    if (absl::ConsumePrefix(&digits, kPrefix) && absl::SimpleAtoi(digits, &step)) {
      by_step[step] = folder;
    }
  }
  return by_step;
}

absl::Status TidyCheckpoints(const Path& parent, const Retention& retention) {
  TM_ASSIGN_OR_RETURN(const auto checkpoints, ListCheckpoints(parent));
  for (const auto& [name, step] : retention.links) {
    if (checkpoints.contains(step)) TM_RETURN_IF_ERROR(Link(parent / name, step));
  }
  if (retention.keep_latest == 0) return absl::OkStatus();

  TM_ASSIGN_OR_RETURN(const std::set<Path> linked, LinkedNames(parent));
  for (int newer = 0; const auto& [step, folder] : checkpoints) {
    if (newer++ < retention.keep_latest || step == retention.also_keep) continue;
    if (linked.contains(folder.filename())) continue;
    TM_RETURN_IF_ERROR(RemoveCheckpoint(folder));
  }
  return absl::OkStatus();
}

absl::Status SetAsideCheckpointsAfter(const Path& parent, int64_t step) {
  TM_ASSIGN_OR_RETURN(const auto checkpoints, ListCheckpoints(parent));
  for (const auto& [other, folder] : checkpoints) {
    if (other > step) TM_RETURN_IF_ERROR(SetAside(folder, ".damaged"));
  }
  return RemoveDanglingLinks(parent);
}

absl::Status RemoveCheckpointsAfter(const Path& parent, int64_t step) {
  TM_ASSIGN_OR_RETURN(const auto checkpoints, ListCheckpoints(parent));
  for (const auto& [other, folder] : checkpoints) {
    if (other > step) TM_RETURN_IF_ERROR(RemoveCheckpoint(folder));
  }
  return Exists(parent) ? RemoveDanglingLinks(parent) : absl::OkStatus();
}

}  // namespace trainmark
