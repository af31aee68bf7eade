// The sizes of the video model, derived from its configuration. A frame in the model's space is
// [channels, side, side], and holds either pixels in [-1, 1] or latents.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "common/parallel/memory_plan.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

inline constexpr int kLatentChannels = 4;
inline constexpr int kVaeGroups = 32;

struct Shape {
  // The configuration must have passed ValidateModel.
  explicit Shape(const VideoConfig& config);

  int64_t channels;
  int64_t side;
  int64_t tokens;  // Tokens per frame.
};

absl::Status ValidateModel(const VideoConfig& config);

// Counts the multiply-adds in the blocks' matrix products and attention, for one goal's forward
// pass.
double MultiplyAdds(const VideoConfig& config);

// Describes the network for a memory plan. The parameters outside the blocks' matrices are about 1%
// of a published size, and the smallest of them are left out.
ModelSize SizeOf(const VideoConfig& config, const PassShape& pass);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_
