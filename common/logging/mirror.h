// Copies a run folder to a second location while the run is in progress.

#ifndef TRAINMARK_COMMON_LOGGING_MIRROR_H_
#define TRAINMARK_COMMON_LOGGING_MIRROR_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/secrets.h"

namespace trainmark {

// Whether `destination` has rclone's form remote:path, as opposed to being a local folder.
bool IsRemote(std::string_view destination);

// Keeps a copy of a folder's files in another folder or, through the rclone program, on a remote.
// Hidden and unfinished files are left out, and nothing is ever removed from the copy.
class Mirror {
 public:
  // The copy is created inside `parent`, with the same name as `source`. `skipped` names a
  // top-level folder of `source` that is not copied.
  Mirror(const Path& source, std::string_view parent, std::string skipped);

  // Returns the location of the copy, with any credentials hidden.
  std::string destination() const { return HideRemoteSecrets(destination_); }

  // Creates the copy's folder, and returns whether it is empty.
  absl::StatusOr<bool> Create() const;

  // Reads one file from the copy.
  absl::StatusOr<std::string> Read(std::string_view name) const;

  // Copies the files that have changed. This may take minutes, but rclone is run with a time limit.
  absl::Status Update();

 private:
  absl::Status CopyFolder(const Path& relative);

  Path source_;
  std::string destination_;
  std::string skipped_;
  std::map<Path, std::pair<uintmax_t, std::filesystem::file_time_type>> copied_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_MIRROR_H_
