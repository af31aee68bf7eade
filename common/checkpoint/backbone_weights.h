// Opens pretrained ResNet weights, and works out the architecture and the input that they were
// trained with.

#ifndef TRAINMARK_COMMON_CHECKPOINT_BACKBONE_WEIGHTS_H_
#define TRAINMARK_COMMON_CHECKPOINT_BACKBONE_WEIGHTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/backbone_origin.pb.h"
#include "common/checkpoint/stored_state.h"
#include "common/logging/journal.h"

namespace trainmark {

// Converts a tensor's name in transformers' ResNet to its name in torchvision's, which timm and
// Backbone share. Any other name is returned as it is.
std::string TorchvisionName(std::string_view name);

// Like OpenWeights, but returns only the ResNet in the weights, under torchvision's names.
absl::StatusOr<StoredState> OpenResNet(const Path& path, Journal& journal);

// `resnet` is the result of OpenResNet(path). The architecture follows from its shapes. The rest
// comes from the configuration that a run saved with it, else from a Hugging Face folder's JSON
// files, and else is torchvision's.
absl::StatusOr<BackboneOrigin> OriginOf(const StoredState& resnet, const Path& path);

// Returns the key=value assignments that make a workload's model and input suit `origin`.
std::vector<std::string> AssignmentsFor(const BackboneOrigin& origin);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_BACKBONE_WEIGHTS_H_
