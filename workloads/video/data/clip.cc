#include "workloads/video/data/clip.h"

#include "absl/strings/str_cat.h"

namespace trainmark::video {

Clip Clip::Slice(int64_t first, int64_t count) const {
  const auto narrow = [=](const Reader& whole) -> Reader {
    if (!whole) return nullptr;
    return [=](const torch::Tensor& frame_indices) { return whole(frame_indices + first); };
  };
  return {.name = name,
          .identity = absl::StrCat(identity, " from ", first),
          .frames = count,
          .pixels = narrow(pixels),
          .latents = narrow(latents),
          .poses = poses.defined() ? poses.narrow(0, first, count) : poses,
          .content_digest = absl::StrCat(content_digest, " from ", first),
          .robot = robot};
}

}  // namespace trainmark::video
