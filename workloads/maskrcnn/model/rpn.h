// The region proposal network (Ren et al., 2015). N: images. A: anchors per image.
//
// Its loss uses only a few hundred of some 200,000 anchors. So Propose runs over whole levels
// without gradients, and Losses runs the same layers again on just the 3x3 windows around the
// sampled anchors. The result is the same, and the backward pass becomes very cheap.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_RPN_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_RPN_H_

#include <cstdint>
#include <utility>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/match_rule.h"
#include "workloads/maskrcnn/kernels/roi_align.h"
#include "workloads/maskrcnn/model/anchors.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/parameters.h"

namespace trainmark::maskrcnn {

struct Proposals {
  torch::Tensor boxes;  // [N, K, 4], zero for padding.
  torch::Tensor valid;  // [N, K] bool
  // A scalar bool: whether all candidates' scores and deltas were finite. Undefined in training.
  torch::Tensor finite = {};
};

class Rpn {
 public:
  Rpn(const ModelConfig& config, LayerMaker make);

  // anchors: [A, 4]. sizes: [N, 2], the images' widths and heights without their padding.
  Proposals Propose(const Pyramid& pyramid, const torch::Tensor& anchors,
                    const torch::Tensor& sizes, bool training) const;

  // Returns [N, A] int32, as Match does.
  torch::Tensor MatchAnchors(const torch::Tensor& anchors, const torch::Tensor& sizes,
                             const GroundTruth& objects) const;

  // Returns the regions that RoiAlign must pool for Losses: the 3x3 window around each example's
  // cell.
  static Regions Windows(const Examples& examples, const Cells& cells);

  // Returns the objectness loss and the box regression loss. windows: [R, 3, 3, channels].
  std::pair<torch::Tensor, torch::Tensor> Losses(const torch::Tensor& windows,
                                                 const Examples& examples,
                                                 const Cells& cells) const;

 private:
  // The K highest-scoring anchors of each level, by falling score. A level with fewer anchors is
  // padded with scores of -infinity.
  struct Candidates {
    torch::Tensor scores;   // [N, levels, K]
    torch::Tensor anchors;  // [N, levels, K, 4]
    torch::Tensor deltas;
  };

  Candidates FindCandidates(const Pyramid& pyramid, const torch::Tensor& anchors,
                            int64_t count) const;

  RpnConfig config_;
  Geometry geometry_;
  Layer hidden_;
  Layer objectness_;
  Layer deltas_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_RPN_H_
