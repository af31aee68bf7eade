#include "workloads/maskrcnn/model/box_head.h"

#include <algorithm>
#include <cstdint>

#include "workloads/maskrcnn/kernels/nms.h"

namespace trainmark::maskrcnn {
namespace {

constexpr DeltaWeights kWeights = {.shift = 10, .size = 5};

// boxes: [L, K, 4]. indices: [L, S]. Returns [L, S, 4].
torch::Tensor BoxesAt(const torch::Tensor& boxes, const torch::Tensor& indices) {
  return boxes.gather(1, indices.unsqueeze(2).expand({-1, -1, 4}));
}

}  // namespace

BoxHead::BoxHead(const ModelConfig& config, LayerMaker make)
    : beta_(config.box_head().smooth_l1_beta()),
      detections_(config.detections()),
      geometry_(config.geometry()) {
  const int64_t width = config.box_head().width();
  first_ =
      make.Uniform("roi_heads.box_head.fc6", {width, config.channels() * kBins * kBins}).AsLinear();
  second_ = make.Uniform("roi_heads.box_head.fc7", {width, width}).AsLinear();
  logits_ =
      make.Normal("roi_heads.box_predictor.cls_score", {config.classes(), width}, 0.01).AsLinear();
  deltas_ = make.Normal("roi_heads.box_predictor.bbox_pred", {4 * config.classes(), width}, 0.001)
                .AsLinear();
}

std::pair<torch::Tensor, torch::Tensor> BoxHead::Forward(const torch::Tensor& pooled) const {
  const torch::Tensor hidden = second_(ApplyToWindows(first_, pooled).relu_()).relu_();
  return {logits_(hidden).to(torch::kFloat),
          deltas_(hidden).to(torch::kFloat).unflatten(1, {-1, 4})};
}

std::pair<torch::Tensor, torch::Tensor> BoxHead::Losses(const torch::Tensor& pooled,
                                                        const Examples& examples) const {
  const auto [logits, deltas] = Forward(pooled);
  const torch::Tensor one_hot = OneHot(examples.labels, logits.size(1));
  return {examples.rows.Mean(-(logits.log_softmax(1) * one_hot).sum(1)),
          examples.BoxLoss((deltas * one_hot.unsqueeze(2)).sum(1), geometry_, kWeights, beta_)};
}

ScoredBoxes BoxHead::Detect(const torch::Tensor& pooled, const Proposals& proposals,
                            const torch::Tensor& sizes) const {
  const auto [logits, deltas] = Forward(pooled);
  const int64_t images = proposals.valid.size(0);
  const int64_t count = proposals.valid.size(1);
  // Rearranges [N * K, classes, ...] to [N, classes - 1, K, ...], dropping the background.
  const auto by_class = [&](const torch::Tensor& rows) {
    return rows.slice(1, 1).unflatten(0, {images, count}).transpose(1, 2);
  };
  const torch::Tensor all_boxes =
      geometry_.Clip(geometry_.Decode(proposals.boxes.unsqueeze(1), by_class(deltas), kWeights),
                     sizes.view({-1, 1, 1, 2}));
  const torch::Tensor all_scores = by_class(logits.softmax(1));
  constexpr double kShortestSide = 1e-2;
  const torch::Tensor usable = proposals.valid.unsqueeze(1) &
                               (all_scores > detections_.min_score()) &
                               geometry_.HasMinSide(all_boxes, kShortestSide);
  const auto [scores, order] =
      torch::where(usable, all_scores, -1).flatten(0, 1).sort(true, 1, /*descending=*/true);
  const torch::Tensor boxes = BoxesAt(all_boxes.flatten(0, 1), order);
  const torch::Tensor kept =
      Nms(boxes, scores > 0, geometry_.side_offset(), detections_.nms_overlap());

  const torch::Tensor survivors = torch::where(kept, scores, -1).reshape({images, -1});
  const auto [best, indices] =
      survivors.topk(std::min<int64_t>(detections_.most(), survivors.size(1)), 1);
  return {BoxesAt(boxes.reshape({images, -1, 4}), indices), best, indices.div(count, "floor") + 1,
          logits.isfinite().all() & deltas.isfinite().all()};
}

}  // namespace trainmark::maskrcnn
