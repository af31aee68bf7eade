// The backbone and its feature pyramid network (Lin et al., 2017).

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PYRAMID_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PYRAMID_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/nn/backbone.h"
#include "torch/nn/module.h"
#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/roi_align.h"
#include "workloads/maskrcnn/model/parameters.h"

namespace trainmark::maskrcnn {

// The pyramid has a level for each stage of the backbone, and one more that subsamples the coarsest
// of those by two.
class FeaturePyramid {
 public:
  FeaturePyramid(const ModelConfig& config, torch::nn::Module& root, uint64_t seed);

  // images: [N, 3, H, W], whose sides are multiples of the last stage's stride.
  Pyramid Forward(const torch::Tensor& images) const;

  int levels() const { return lateral_.size() + 1; }
  Backbone& backbone() const { return *backbone_; }

 private:
  std::shared_ptr<Backbone> backbone_;
  std::vector<Layer> lateral_;
  std::vector<Layer> output_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PYRAMID_H_
