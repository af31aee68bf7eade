#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_

#include <utility>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/parameters.h"
#include "workloads/maskrcnn/model/rpn.h"

namespace trainmark::maskrcnn {

// Each is [N, D, ...], the best first.
struct ScoredBoxes {
  torch::Tensor boxes;
  torch::Tensor scores;  // Negative for padding.
  torch::Tensor labels;
  torch::Tensor finite;  // A bool: whether all that the head put out was.
};

// Two fully connected layers that class each proposal, and refine it for each class.
class BoxHead {
 public:
  static constexpr int kBins = 7;

  BoxHead(const ModelConfig& config, LayerMaker make);

  // Those of the classes and of the boxes. pooled: [R, kBins, kBins, C].
  std::pair<torch::Tensor, torch::Tensor> Losses(const torch::Tensor& pooled,
                                                 const Examples& examples) const;

  // `pooled` has a row for each proposal, padding included. sizes: [N, 2].
  ScoredBoxes Detect(const torch::Tensor& pooled, const Proposals& proposals,
                     const torch::Tensor& sizes) const;

 private:
  // Logits [R, classes] and deltas [R, classes, 4], in fp32.
  std::pair<torch::Tensor, torch::Tensor> Forward(const torch::Tensor& pooled) const;

  double beta_;
  DetectionConfig detections_;
  Geometry geometry_;
  Layer first_;
  Layer second_;
  Layer logits_;
  Layer deltas_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_BOX_HEAD_H_
