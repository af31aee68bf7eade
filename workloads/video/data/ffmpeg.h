// Video files, through the ffmpeg program. No shell is involved, and it opens only local files.
// Raw frames are files of RGB bytes, row by row, with nothing between them.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

// Turns the video upright, picks frames by their times, cuts them to 4:3 about the centre, and
// squeezes them into a square. A file with any damage is bad input.
absl::Status DecodeVideo(const Path& video, const InputConfig& input, const Path& raw);

// The ending of `video` gives its format.
absl::Status EncodeVideo(const Path& raw, ImageSize size, double frames_per_second,
                         const InputConfig& input, const Path& video);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_
