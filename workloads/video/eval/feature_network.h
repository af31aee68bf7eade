// Loads the user's networks that extract the features for FID and FVD.

#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_FEATURE_NETWORK_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_FEATURE_NETWORK_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "torch/types.h"

namespace trainmark::video {

struct FeatureNetwork {
  // Maps uint8 frames [N, H, W, 3], or videos [N, T, H, W, 3], to features [N, width].
  std::function<torch::Tensor(const torch::Tensor&)> features;
  int64_t width;
  std::string digest;  // The file's SHA-256. Metrics are comparable only if it is the same.
};

// `file` is a TorchScript module that takes [N, 3, H, W] or [N, 3, T, H, W] in [0, 1]. It runs in
// fp32. The module is run once on `example`, so that an unsuitable one is refused immediately.
absl::StatusOr<FeatureNetwork> LoadFeatureNetwork(const Path& file, const torch::Tensor& example);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_FEATURE_NETWORK_H_
