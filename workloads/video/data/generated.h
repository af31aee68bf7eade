// Synthetic clips, for timing and for runs without --data. They do not depend on the run's seed.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_

#include <string_view>
#include <vector>

#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"

namespace trainmark::video {

// Returns `count` clips in which a camera looks down on smooth bands of colour. The camera moves at
// random, so the next frame can be predicted only from the action. Each `split` has different
// clips.
std::vector<Clip> GenerateScenes(std::string_view split, int count, const VideoConfig& config);

// Returns clips of random pixels or latents, whichever the model works on, for timing.
std::vector<Clip> GenerateNoise(const VideoConfig& config);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_GENERATED_H_
