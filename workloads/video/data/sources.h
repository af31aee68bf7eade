// Finds the sources in --data. A source is a video file or a trajectory, which is a folder of
// consecutively numbered images with an optional file of poses.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/logging/journal.h"

namespace trainmark::video {

// A folder of this name holds the lists that define the splits, and is not searched for sources.
inline constexpr std::string_view kListsFolder = "data_splits";

struct Source {
  enum Role { kUnassigned, kTraining, kValidation };

  // The path relative to --data, or the file name if --data is the source itself.
  std::string name;
  Path path;                      // A video file, or a trajectory's folder.
  std::vector<Path> frames = {};  // A trajectory's images, in order.
  Path poses = {};                // The file of poses, or empty if there is none.
  Role role = kUnassigned;
};

// `data` is a video, a trajectory, or a folder that holds either kind at any depth. Returns at
// least one source, sorted by name, and logs how many unrelated files were ignored.
absl::StatusOr<std::vector<Source>> FindSources(const Path& data, Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_
