// Weights from elsewhere.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/logging/journal.h"
#include "common/nn/backbone.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Lets `state` load the files of torchvision before 0.13, its published COCO weights among them.
void AddFormerNames(const ModelConfig& config, State& state);

inline bool IsDetectronFile(const Path& path) { return path.extension() == ".pkl"; }

// `path` is anything that --weights takes for a ResNet, whose classifier is left out; or a pickle
// of Detectron's, whose first layer is turned from BGR to RGB.
absl::Status LoadBackbone(const Path& path, const Backbone& backbone, Journal& journal);

// Bad input if those weights were trained with other strides or another normalisation of the pixels
// than `config` has. Weights that do not carry their configuration are taken to be torchvision's.
absl::Status CheckBackboneSuits(const Path& path, const MaskRcnnConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_WEIGHTS_H_
