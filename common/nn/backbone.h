// The ResNet backbone, for both classification and detection models.

#ifndef TRAINMARK_COMMON_NN_BACKBONE_H_
#define TRAINMARK_COMMON_NN_BACKBONE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "common/nn/backbone.pb.h"
#include "common/nn/layers.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

class ResidualBlock;

// Checks the constraints that the bounds on single keys cannot express.
absl::Status Validate(const BackboneConfig& config);

// The convolutional part of a ResNet (He et al., 2016), with torchvision's tensor names. Each stage
// after the first halves the size and doubles the channels.
class Backbone : public torch::nn::Module {
 public:
  // Convolution weights are initialised from He's normal distribution, scaled by the fan-in.
  Backbone(const BackboneConfig& config, uint64_t seed);

  // Returns the output of each stage. `images` is [N, 3, H, W], and may have extra channels of
  // zeros.
  std::vector<torch::Tensor> Forward(const torch::Tensor& images) const;

  int64_t out_channels() const { return out_channels_; }

 private:
  BackboneConfig config_;
  std::shared_ptr<Conv> stem_;
  std::shared_ptr<BatchNorm> stem_norm_;
  std::vector<std::vector<std::shared_ptr<ResidualBlock>>> stages_;
  int64_t out_channels_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_BACKBONE_H_
