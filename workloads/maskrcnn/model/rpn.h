// The region proposal network (Ren et al., 2015).
//
// Its loss looks at a few hundred of some 200,000 anchors. So the pass over whole levels keeps no
// gradient, and the loss runs the same layers again on just the 3x3 windows around those anchors.
// The result is the same, and backward has next to nothing to do.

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
  torch::Tensor real;   // [N, K] bool
  // A bool, but not in training: whether the scores and deltas of all candidates were.
  torch::Tensor finite = {};
};

class Rpn {
 public:
  Rpn(const ModelConfig& config, LayerMaker make);

  // anchors: [A, 4]. sizes: [N, 2], the images' widths and heights without their padding.
  Proposals Propose(const Pyramid& pyramid, const torch::Tensor& anchors,
                    const torch::Tensor& sizes, bool training) const;

  // [N, A], as Match gives it.
  torch::Tensor MatchAnchors(const torch::Tensor& anchors, const torch::Tensor& sizes,
                             const Objects& objects) const;

  // What to pool for Losses: the window around each example's cell.
  static Regions Windows(const Examples& examples, const Cells& cells);

  // Those of objectness and of the boxes.
  std::pair<torch::Tensor, torch::Tensor> Losses(const torch::Tensor& windows,
                                                 const Examples& examples,
                                                 const Cells& cells) const;

 private:
  // The best anchors of each level, the best first. Shorter levels are padded with -infinity.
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
