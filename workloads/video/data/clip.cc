#include "workloads/video/data/clip.h"

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"

namespace trainmark::video {

Clip Clip::Part(int64_t first, int64_t count) const {
  const auto narrow = [=](const Reader& whole) -> Reader {
    if (!whole) return nullptr;
    return [=]() -> absl::StatusOr<torch::Tensor> {
      TM_ASSIGN_OR_RETURN(const torch::Tensor rows, whole());
      return rows.narrow(0, first, count);
    };
  };
  return {.name = name,
          .identity = absl::StrCat(identity, " from ", first),
          .frames = count,
          .pixels = narrow(pixels),
          .latents = narrow(latents),
          .poses = poses.defined() ? poses.narrow(0, first, count) : poses};
}

}  // namespace trainmark::video
