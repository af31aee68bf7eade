// Decodes and encodes video files by running ffmpeg. No shell is involved, and ffmpeg may open only
// local files. A `raw` file holds frames of RGB bytes in row-major order, with no header or
// padding.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

// Applies the video's rotation, resamples it to input.frames_per_second, center-crops it to 4:3,
// and resizes it to a square of input.size pixels. Whatever decodes is used. The result
// is a note that says what was lost, or is empty if ffmpeg found no damage. A file of which nothing
// decodes is bad input.
absl::StatusOr<std::string> DecodeVideo(const Path& video, const InputConfig& input,
                                        const Path& raw);

// The extension of `video` selects the format.
absl::Status EncodeVideo(const Path& raw, ImageSize size, double frames_per_second,
                         const InputConfig& input, const Path& video);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_FFMPEG_H_
