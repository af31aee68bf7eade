#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_

#include <span>

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"
#include "workloads/video/data/sources.h"

namespace trainmark::video {

// Goes by the uses of the clips' sources or, if they have none, holds out whole clips or the end of
// each. No frame is on both sides.
SplitClips Split(std::span<const Source> sources, std::span<const Clip> clips,
                 const InputConfig& input, Journal& journal);

// Bad input if most frames for validation are in clips that training has copies of, unless that is
// `allowed`.
absl::Status CheckSplitsAreApart(const SplitClips& split, bool allowed, Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_SPLIT_H_
