#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "torch/types.h"

namespace trainmark::video {

// Frames at a steady rate. They stay on the disk until a reader is called, which any thread may do.
struct Clip {
  // Gives a tensor on the host, with a row for each of the frames whose `numbers` are given in
  // int64.
  using Reader = std::function<absl::StatusOr<torch::Tensor>(const torch::Tensor& numbers)>;

  // `count` of its frames.
  Clip Part(int64_t first, int64_t count) const;

  std::string name;      // Its path below --data.
  std::string identity;  // Differs if the frames do, as far as can be told without reading them.
  int64_t frames = 0;
  Reader pixels;        // [frames, size, size, 3] uint8
  Reader latents = {};  // As from Vae::Encode. Null for a model on pixels.
  // [frames, 3] float64: x and y in the actions' unit, and the yaw. Undefined without actions.
  torch::Tensor poses = {};
  std::string contents = {};  // A digest of its source's files, and where in them it starts.
};

struct SplitClips {
  std::vector<Clip> training;
  std::vector<Clip> validation;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_CLIP_H_
