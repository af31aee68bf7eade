// Loads pretrained weights from torchvision, Detectron or a run of the ResNet workload.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/logging/journal.h"
#include "common/nn/backbone.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Converts a tensor's name in torchvision before 0.13, which its published COCO weights have, to
// the name that it has now. Any other name is returned as it is.
std::string CurrentName(std::string_view name);

inline bool IsDetectronFile(const Path& path) { return path.extension() == ".pkl"; }

// `path` is either anything that --weights accepts for a ResNet, whose classifier is skipped, or a
// Detectron pickle, whose first convolution is converted from BGR to RGB.
absl::Status LoadBackbone(const Path& path, const Backbone& backbone, Journal& journal);

// Returns bad input if the weights at `path` were trained with different strides, padding or pixel
// normalisation than `config` has. OriginOf says how those are found.
absl::Status CheckBackboneSuits(const Path& path, const MaskRcnnConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
