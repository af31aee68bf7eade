// Parses the files in which users keep a trajectory's poses. T: frames.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_

#include <array>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark::video {

// x and y in metres, and the yaw in radians. All are finite.
using Pose = std::array<double, 3>;

// Parses a pickled dict with `position` [T, 2] and `yaw` [T] or [T, 1], as NumPy arrays or lists.
absl::StatusOr<std::vector<Pose>> ParsePickledPoses(std::string_view bytes);

// Parses a text table. Without a header, the columns must be x, y and yaw. With a header that names
// those three, there may be any columns in any order. The separator is a comma, semicolon, tab or
// space. If it is a semicolon or a tab, a comma is read as a decimal point.
absl::StatusOr<std::vector<Pose>> ParsePoseTable(std::string_view text);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_POSES_H_
