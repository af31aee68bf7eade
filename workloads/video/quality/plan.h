#ifndef TRAINMARK_WORKLOADS_VIDEO_QUALITY_PLAN_H_
#define TRAINMARK_WORKLOADS_VIDEO_QUALITY_PLAN_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/logging/journal.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/quality/feature_network.h"

namespace trainmark::video {

absl::Status ValidateHorizons(const VideoConfig& config);

// Which predicted frames are scored, and by what. Offsets count frames after the context.
struct QualityPlan {
  // Loads the feature networks.
  static absl::StatusOr<QualityPlan> Create(const VideoConfig& config, torch::Device device,
                                            Journal& journal);

  // The place of an offset in `shown`.
  int64_t PlaceOf(int64_t offset) const;

  int64_t second;
  std::map<int64_t, std::string> horizons;  // By offset, their names: "2s".
  int64_t rollout_step;
  int64_t video_end = 0;  // The last offset of the rollouts that FVD compares.
  // The offsets at which the true frames are needed, rising from 0.
  std::vector<int64_t> shown = {};
  std::optional<FeatureNetwork> image_network = {};
  std::optional<FeatureNetwork> video_network = {};
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_QUALITY_PLAN_H_
