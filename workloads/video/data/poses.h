// A trajectory's poses, as users have them.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_

#include <array>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark::video {

// x and y in metres, and the yaw in radians. All are finite.
using Pose = std::array<double, 3>;

// A pickled dict with `position` [T, 2] and `yaw` [T] or [T, 1], as NumPy arrays or lists.
absl::StatusOr<std::vector<Pose>> ParsePickledPoses(std::string_view bytes);

// Rows of x, y and yaw; or any columns below a header that names those three. They are separated by
// commas, semicolons, tabs or spaces, and after a semicolon or tab a comma is a decimal point.
absl::StatusOr<std::vector<Pose>> ParsePoseTable(std::string_view text);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_
