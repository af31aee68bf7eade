// Made-up clips. They do not depend on the run's seed.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_

#include <string_view>
#include <vector>

#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"

namespace trainmark::video {

// A camera looks down on smooth bands of colour, and moves at random from frame to frame, so that
// only the actions tell what comes next. Each `split` has clips of its own.
std::vector<Clip> GenerateScenes(std::string_view split, int count, const VideoConfig& config);

// Noise in the model's space, for timing.
std::vector<Clip> GenerateNoise(const VideoConfig& config);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_
