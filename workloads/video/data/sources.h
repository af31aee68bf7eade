// Finds the videos and trajectories that --data holds.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/logging/journal.h"

namespace trainmark::video {

// It holds lists of trajectories, and no sources.
inline constexpr std::string_view kListsFolder = "data_splits";

struct Source {
  enum Use { kUnassigned, kTraining, kValidation };

  std::string name;               // Its path below --data, or else its last part.
  Path path;                      // A video file, or a trajectory's folder.
  std::vector<Path> frames = {};  // A trajectory's images, in order.
  Path poses = {};                // Empty if there are none.
  Use use = kUnassigned;
};

// `data` is a video, a trajectory, or a folder with any of them at any depth. Returns at least one,
// in order of name, and says how many other files it passed over.
absl::StatusOr<std::vector<Source>> FindSources(const Path& data, Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_SOURCES_H_
