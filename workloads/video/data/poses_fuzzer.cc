#include <cmath>
#include "common/testing/fuzzing.h"
#include "workloads/video/data/poses.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  for (const auto& poses : {video::ParsePoseTable(input), video::ParsePickledPoses(input)}) {
    if (!Accepted(poses.status())) continue;
    for (const video::Pose& pose : *poses) {
      for (const double number : pose) ABSL_CHECK(std::isfinite(number));
    }
  }
}

}  // namespace trainmark
