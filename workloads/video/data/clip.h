// A clip is one video or trajectory: frames at a constant rate, with a pose per frame if known.
//
//   TM_ASSIGN_OR_RETURN(const torch::Tensor first_four, clip.pixels(torch::arange(4)));

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "torch/types.h"

namespace trainmark::video {

// The frames stay on disk until a Reader is called. Any thread may call a Reader.
struct Clip {
  // Takes int64 frame indices, and returns a host tensor with one row per index.
  using Reader = std::function<absl::StatusOr<torch::Tensor>(const torch::Tensor& frame_indices)>;

  // Returns the frames [first, first + count) as a clip.
  Clip Slice(int64_t first, int64_t count) const;

  std::string name;  // The source's path, relative to --data.
  // A cheap fingerprint of the frames: a digest of the files' sizes and of the VAE, if there is
  // one.
  std::string identity;
  int64_t frames = 0;
  Reader pixels;        // [frames, size, size, 3] uint8
  Reader latents = {};  // The output of Vae::Encode. Null if the model works on pixels.
  // [frames, 3] float64: x and y in units of input.spacing, and the yaw in radians. Undefined if
  // the source has no poses.
  torch::Tensor poses = {};
  // A digest of the source's file contents. A slice appends its first frame's index.
  std::string content_digest = {};
  int64_t robot = 0;  // An index into kRobots.
};

struct SplitClips {
  std::vector<Clip> training;
  std::vector<Clip> validation;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_
