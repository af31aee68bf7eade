// Loads pretrained weights from torchvision, Detectron or a run of the ResNet workload.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/logging/journal.h"
#include "common/nn/backbone.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Adds aliases for the tensor names of torchvision before 0.13, so that `state` can load such
// files. torchvision's published COCO weights are one of them.
void AddFormerNames(const ModelConfig& config, State& state);

inline bool IsDetectronFile(const Path& path) { return path.extension() == ".pkl"; }

// `path` is either anything that --weights accepts for a ResNet, whose classifier is skipped, or a
// Detectron pickle, whose first convolution is converted from BGR to RGB.
absl::Status LoadBackbone(const Path& path, const Backbone& backbone, Journal& journal);

// Returns bad input if the weights at `path` were trained with different strides, padding or pixel
// normalisation than `config` has. Weights without a saved configuration are assumed to be
// torchvision's.
absl::Status CheckBackboneSuits(const Path& path, const MaskRcnnConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
