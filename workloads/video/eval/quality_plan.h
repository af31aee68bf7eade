// Says which predicted frames SampleQuality measures, and with which feature networks. An offset is
// a number of frames after the last context frame.

#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_QUALITY_PLAN_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_QUALITY_PLAN_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/logging/journal.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/eval/feature_network.h"

namespace trainmark::video {

// Checks that each of quality.horizons is a whole number of rollout steps.
absl::Status ValidateHorizons(const VideoConfig& config);

struct QualityPlan {
  // Loads the feature networks.
  static absl::StatusOr<QualityPlan> Create(const VideoConfig& config, torch::Device device,
                                            Journal& journal);

  // Returns the index of `offset` in `shown_offsets`.
  int64_t IndexOf(int64_t offset) const;

  int64_t one_second;                       // The offset that is 1 s ahead.
  std::map<int64_t, std::string> horizons;  // Maps an offset to its name, such as "2s".
  int64_t rollout_step;
  int64_t video_end = 0;  // The last offset of the rollouts that FVD compares.
  // The offsets at which true frames are needed, in increasing order from 0.
  std::vector<int64_t> shown_offsets = {};
  std::optional<FeatureNetwork> image_network = {};
  std::optional<FeatureNetwork> video_network = {};
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_QUALITY_PLAN_H_
