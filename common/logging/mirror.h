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

// Whether a destination is in rclone's form, remote:path, and so no folder of this machine.
bool IsRemote(std::string_view destination);

// Keeps a copy of a folder's files in another folder or, through the rclone program, on a remote.
// Hidden and unfinished files are left out, and nothing is ever removed from the copy.
class Mirror {
 public:
  // The copy has the name of `source`, within `parent`. `skipped` is a folder at the top of
  // `source`.
  Mirror(const Path& source, std::string_view parent, std::string skipped);

  // Without any credentials.
  std::string destination() const { return HideRemoteSecrets(destination_); }

  // Creates the copy's folder, and returns whether it is empty.
  absl::StatusOr<bool> Create() const;

  // A file of the copy.
  absl::StatusOr<std::string> Read(std::string_view name) const;

  // Copies what has changed. It may take minutes, but ends.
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
