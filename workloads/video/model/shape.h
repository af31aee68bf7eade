// The sizes that follow from a configuration. A frame in the model's space is [C, side, side]: its
// pixels in [-1, 1], or its latents.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

inline constexpr int kLatentChannels = 4;
inline constexpr int kVaeGroups = 32;

struct Shape {
  // Of a valid configuration.
  explicit Shape(const VideoConfig& config);

  int64_t channels;
  int64_t side;
  int64_t tokens;  // In a frame.
};

absl::Status ValidateModel(const VideoConfig& config);

// In the blocks' matrix products and attention, for the forward pass of one goal.
double MultiplyAdds(const VideoConfig& config);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_SHAPE_H_
