#ifndef TRAINMARK_WORKLOADS_VIDEO_QUALITY_FEATURE_NETWORK_H_
#define TRAINMARK_WORKLOADS_VIDEO_QUALITY_FEATURE_NETWORK_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "torch/types.h"

namespace trainmark::video {

// What FID and FVD see frames through.
struct FeatureNetwork {
  // From uint8 frames [N, H, W, 3], or videos [N, T, H, W, 3], to [N, width].
  std::function<torch::Tensor(const torch::Tensor&)> features;
  int64_t width;
  std::string digest;  // Of its file. Scores compare only if this does.
};

// A TorchScript module that takes [N, 3, H, W] or [N, 3, T, H, W] in [0, 1], and is run in fp32.
// It is tried on `example`, so that one that does not fit is refused at once.
absl::StatusOr<FeatureNetwork> LoadFeatureNetwork(const Path& file, const torch::Tensor& example);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_QUALITY_FEATURE_NETWORK_H_
