// Divides the clips between training and validation.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_

#include <span>

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"
#include "workloads/video/data/sources.h"

namespace trainmark::video {

// `clips[i]` is the clip of `sources[i]`. Follows the sources' roles if AssignSplits has set them.
// Otherwise holds out whole clips or the end of each clip, as input.split says. No frame is in both
// splits.
SplitClips DivideClips(std::span<const Source> sources, std::span<const Clip> clips,
                       const InputConfig& input, Journal& journal);

// Returns bad input if most validation frames are in clips that are duplicated in the training
// split, unless that is `allowed`.
absl::Status CheckSplitsAreApart(const SplitClips& split, bool allowed, Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_
