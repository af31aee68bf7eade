// The box head of Faster R-CNN. N: images. K: proposals per image. R: rows (see rows.h). C:
// channels.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_

#include <utility>

#include "common/nn/linear.h"
#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/parameters.h"
#include "workloads/maskrcnn/model/rpn.h"

namespace trainmark::maskrcnn {

// The D best detections of each image, sorted by falling score. `boxes` is [N, D, 4], and `scores`
// and `labels` are [N, D].
struct ScoredBoxes {
  torch::Tensor boxes;
  torch::Tensor scores;  // Negative for padding.
  torch::Tensor labels;
  torch::Tensor finite;  // A scalar bool: whether all of the head's outputs were finite.
};

// Two fully connected layers, followed by predictors that classify each proposal and refine its box
// for each class.
class BoxHead {
 public:
  static constexpr int kBins = 7;

  BoxHead(const ModelConfig& config, LayerMaker make);

  // Returns the classification loss and the box regression loss. pooled: [R, kBins, kBins, C].
  std::pair<torch::Tensor, torch::Tensor> Losses(const torch::Tensor& pooled,
                                                 const Examples& examples) const;

  // `pooled` has N * K rows, one for each proposal including padding. sizes: [N, 2], the images'
  // widths and heights.
  ScoredBoxes Detect(const torch::Tensor& pooled, const Proposals& proposals,
                     const torch::Tensor& sizes) const;

 private:
  // Returns logits [R, classes] and box deltas [R, classes, 4], in fp32.
  std::pair<torch::Tensor, torch::Tensor> Forward(const torch::Tensor& pooled) const;

  double beta_;
  DetectionConfig detections_;
  Geometry geometry_;
  Linear first_;
  Linear second_;
  Linear logits_;
  Linear deltas_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_
