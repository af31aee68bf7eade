#include "common/logging/mirror.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "common/base/process.h"
#include "common/base/secrets.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

// Runs rclone and returns its output. The last of `words` must be the remote.
absl::StatusOr<std::string> Rclone(const std::vector<std::string>& words) {
  // Few retries are needed, because a failed copy is repeated at the next interval.
  const Command rclone = {.words = {"rclone", "--quiet", "--retries=1", "--low-level-retries=2",
                                    "--contimeout=10s", "--ask-password=false"}};
  TM_ASSIGN_OR_RETURN(const ProcessResult result,
                      RunProcess(rclone.With(words), std::chrono::minutes(2)));
  if (result.failure.empty()) return result.output;
  return absl::UnavailableError(absl::StrCat(
      "rclone: ", result.failure, ": ", HideRemoteSecretsIn(LastOutputLine(result), words.back())));
}

}  // namespace

bool IsRemote(std::string_view destination) {
  return destination.find(':') < destination.find('/');
}

Mirror::Mirror(const Path& source, std::string_view parent, std::string skipped)
    : source_(weakly_canonical(source)),
      destination_(absl::StrCat(parent, parent.ends_with(':') || parent.ends_with('/') ? "" : "/",
                                source_.filename().string())),
      skipped_(std::move(skipped)) {}

absl::StatusOr<bool> Mirror::Create() const {
  if (IsRemote(destination_)) {
    TM_RETURN_IF_ERROR(Rclone({"mkdir", "--", destination_}).status());
    TM_ASSIGN_OR_RETURN(const std::string listing, Rclone({"lsf", "--", destination_}));
    return listing.empty();
  }
  TM_RETURN_IF_ERROR(CreateFolder(destination_));
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(destination_));
  return entries.empty();
}

absl::StatusOr<std::string> Mirror::Read(std::string_view name) const {
  const std::string file = absl::StrCat(destination_, "/", name);
  return IsRemote(destination_) ? Rclone({"cat", "--", file}) : ReadFile(file);
}

absl::Status Mirror::Update() {
  if (!IsRemote(destination_)) return CopyFolder("");
  // Logs grow while they are copied.
  return Rclone({"copy", "--local-no-check-updated", "--exclude=.*", "--exclude=*.partial",
                 absl::StrCat("--exclude=/", skipped_, "/**"), "--", source_, destination_})
      .status();
}

absl::Status Mirror::CopyFolder(const Path& relative) {
  TM_RETURN_IF_ERROR(CreateFolder(destination_ / relative));
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(source_ / relative));
  for (const auto& entry : entries) {
    const Path name = relative / entry.path().filename();
    std::error_code gone;
    if (name == skipped_ || name.extension() == ".partial" || entry.is_symlink(gone)) continue;
    if (entry.is_directory(gone)) {
      TM_RETURN_IF_ERROR(CopyFolder(name));
      continue;
    }
    const std::pair version(entry.file_size(gone), entry.last_write_time(gone));
    if (gone || copied_[name] == version) continue;
    TM_ASSIGN_OR_RETURN(const std::string contents, ReadFile(entry.path()));
    TM_RETURN_IF_ERROR(WriteFileAtomically(destination_ / name, contents));
    copied_[name] = version;
  }
  return absl::OkStatus();
}

}  // namespace trainmark
