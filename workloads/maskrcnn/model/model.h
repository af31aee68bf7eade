// Mask R-CNN (He et al., 2017), with torchvision's tensor names. data/batcher.h lists the tensors
// of a batch. Boxes are x0, y0, x1, y1 in pixels of the network's input. Nothing here waits for a
// GPU.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MODEL_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MODEL_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "common/data/batch.h"
#include "common/nn/backbone.h"
#include "torch/nn/module.h"
#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/roi_align.h"
#include "workloads/maskrcnn/kernels/sampling.h"
#include "workloads/maskrcnn/model/anchors.h"
#include "workloads/maskrcnn/model/box_head.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/mask_head.h"
#include "workloads/maskrcnn/model/pyramid.h"
#include "workloads/maskrcnn/model/rows.h"
#include "workloads/maskrcnn/model/rpn.h"

namespace trainmark::maskrcnn {

// The mean number of positive RoIs per image. It is returned with the losses, but only for logging.
inline constexpr char kPositiveRois[] = "positive_rois";

enum class Stage { kAnchors, kProposals };

// Samples the boxes that a loss is computed over, and returns their indices as Sample does. Tests
// use it to replay torchvision's choices. candidates: [N or 1, A, 4]. matches: [N, A].
using BoxSampler = absl::FunctionRef<torch::Tensor(Stage stage, const torch::Tensor& candidates,
                                                   const torch::Tensor& matches, Quota quota)>;

// Each of the R rows is a detection or padding. They are sorted by image, then by falling score.
struct Detections {
  Rows rows;
  torch::Tensor boxes;
  torch::Tensor scores;
  torch::Tensor labels;
  torch::Tensor masks;   // [R, side, side]: probabilities within the box.
  torch::Tensor finite;  // A scalar bool. If false, an overflow may have hidden objects.
};

class MaskRcnn : public torch::nn::Module {
 public:
  MaskRcnn(const MaskRcnnConfig& config, uint64_t seed, torch::Device device);

  // Returns the five scalar losses under torchvision's names, and kPositiveRois.
  std::map<std::string, torch::Tensor> Losses(const Batch& batch, BoxSampler sample) const;

  Detections Detect(const Batch& batch) const;

  Backbone& backbone() const { return features_.backbone(); }

 private:
  // Returns the normalised images as [N, 3, H, W], with zeros in the padding.
  torch::Tensor Normalize(const Batch& batch) const;
  // Assigns each box to a pyramid level by its size.
  Regions RegionsOf(const torch::Tensor& boxes, const Rows& rows, int bins) const;

  ModelConfig config_;
  Geometry geometry_;
  torch::Tensor mean_;
  torch::Tensor deviation_;
  FeaturePyramid features_;
  Anchors anchors_;
  Rpn rpn_;
  BoxHead box_head_;
  MaskHead mask_head_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MODEL_H_
