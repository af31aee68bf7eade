#include "workloads/maskrcnn/model/rpn.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/parallel.h"
#include "common/nn/linear.h"
#include "workloads/maskrcnn/kernels/matching.h"
#include "workloads/maskrcnn/kernels/nms.h"

namespace trainmark::maskrcnn {

Rpn::Rpn(const ModelConfig& config, LayerMaker make)
    : config_(config.rpn()), geometry_(config.geometry()) {
  const int64_t channels = config.channels();
  const int64_t ratios = config_.anchor_ratios_size();
  hidden_ = make.Normal("rpn.head.conv.0.0", {channels, channels, 3, 3}, 0.01);
  objectness_ = make.Normal("rpn.head.cls_logits", {ratios, channels, 1, 1}, 0.01);
  deltas_ = make.Normal("rpn.head.bbox_pred", {4 * ratios, channels, 1, 1}, 0.01);
}

Rpn::Candidates Rpn::FindCandidates(const Pyramid& pyramid, const torch::Tensor& anchors,
                                    int64_t count) const {
  const int64_t images = pyramid[0].size(0);
  const int64_t ratios = config_.anchor_ratios_size();
  // One matrix product computes both objectness and deltas. Its width is padded to a multiple of 8
  // for tensor cores.
  const int64_t padding = RoundUp(5 * ratios, 8) - 5 * ratios;
  const Linear outputs = {
      torch::pad(torch::cat({objectness_.weight, deltas_.weight}).flatten(1), {0, 0, 0, padding}),
      torch::pad(torch::cat({objectness_.bias, deltas_.bias}), {0, padding})};

  count = std::min(count, ratios * pyramid[0].size(2) * pyramid[0].size(3));
  const int64_t levels = pyramid.size();
  Candidates best = {anchors.new_full({images, levels, count}, -INFINITY),
                     anchors.new_zeros({images, levels, count, 4}),
                     anchors.new_zeros({images, levels, count, 4})};
  for (int64_t level = 0, first = 0; level < levels; ++level) {
    const torch::Tensor hidden = hidden_.Convolve(pyramid[level], /*relu=*/true);
    const torch::Tensor cells =
        outputs(hidden.permute({0, 2, 3, 1}).flatten(0, 2)).unflatten(0, {images, -1});
    const torch::Tensor all_scores = cells.narrow(2, 0, ratios).flatten(1);
    const auto [scores, indices] = all_scores.topk(std::min(count, all_scores.size(1)), 1);
    const auto of_level = [&](const torch::Tensor& all) {
      return all.select(1, level).slice(1, 0, std::min(count, all_scores.size(1)));
    };
    of_level(best.scores).copy_(scores);
    of_level(best.anchors).copy_(anchors.index({indices + first}));
    of_level(best.deltas)
        .copy_(cells.narrow(2, ratios, 4 * ratios)
                   .reshape({images, -1, 4})
                   .gather(1, indices.unsqueeze(2).expand({-1, -1, 4})));
    first += all_scores.size(1);
  }
  return best;
}

Proposals Rpn::Propose(const Pyramid& pyramid, const torch::Tensor& anchors,
                       const torch::Tensor& sizes, bool training) const {
  const torch::NoGradGuard no_grad;
  const Candidates candidates = FindCandidates(
      pyramid, anchors, training ? config_.training_candidates() : config_.test_candidates());
  const torch::Tensor boxes = geometry_.Clip(
      geometry_.Decode(candidates.anchors, candidates.deltas, {}), sizes.view({-1, 1, 1, 2}));
  constexpr double kShortestSide = 1e-3;
  const torch::Tensor usable =
      (candidates.scores > -INFINITY) & geometry_.HasMinSide(boxes, kShortestSide);
  const torch::Tensor kept = Nms(boxes.flatten(0, 1), usable.flatten(0, 1), geometry_.side_offset(),
                                 config_.nms_overlap());
  const torch::Tensor scores =
      torch::where(kept.view_as(usable), candidates.scores, -INFINITY).flatten(1);

  const int64_t each = std::min<int64_t>(
      training ? config_.training_proposals() : config_.test_proposals(), scores.size(1));
  Proposals proposals = {boxes.flatten(1, 2), scores > -INFINITY};
  if (training && config_.share_proposals()) {
    const torch::Tensor best = std::get<1>(scores.flatten().topk(each * scores.size(0)));
    proposals.valid &= torch::zeros_like(kept).flatten().scatter(0, best, true).view_as(scores);
  } else {
    const torch::Tensor best = std::get<1>(scores.topk(each, 1));
    proposals = {proposals.boxes.gather(1, best.unsqueeze(2).expand({-1, -1, 4})),
                 proposals.valid.gather(1, best)};
  }
  proposals.boxes = torch::where(proposals.valid.unsqueeze(2), proposals.boxes, 0);
  if (!training) {
    proposals.finite = (candidates.scores < INFINITY).all() & candidates.deltas.isfinite().all();
  }
  return proposals;
}

torch::Tensor Rpn::MatchAnchors(const torch::Tensor& anchors, const torch::Tensor& sizes,
                                const GroundTruth& objects) const {
  const MatchRule rule = {.positive = static_cast<float>(config_.positive_overlap()),
                          .negative = static_cast<float>(config_.negative_overlap()),
                          .allow_low_quality = true,
                          .side_offset = geometry_.side_offset()};
  torch::Tensor matches = Match(anchors.unsqueeze(0), objects.boxes, objects.counts, rule);
  if (config_.ignore_border_anchors()) {
    matches.masked_fill_(~geometry_.Inside(anchors, sizes.unsqueeze(1)), kIgnored);
  }
  return matches;
}

// With three bins over three pixels and one sample per bin, RoIAlign reads exactly those pixels.
Regions Rpn::Windows(const Examples& examples, const Cells& cells) {
  const torch::Tensor centre = torch::stack({cells.column, cells.row}, 1).to(torch::kFloat);
  const torch::Tensor stride =
      torch::full_like(cells.level, kFinestStride).bitwise_left_shift(cells.level);
  return {.boxes = torch::cat({centre - 1.5, centre + 1.5}, 1) * stride.unsqueeze(1),
          .images = examples.rows.images,
          .levels = torch::where(examples.rows.valid, cells.level, -1),
          .bins = 3,
          .samples = 1};
}

std::pair<torch::Tensor, torch::Tensor> Rpn::Losses(const torch::Tensor& windows,
                                                    const Examples& examples,
                                                    const Cells& cells) const {
  // RoIAlign repeats a level's border pixels, whereas the convolution pads with zeros. So the
  // pixels outside the level are masked.
  const auto within = [](const torch::Tensor& centre, const torch::Tensor& size) {
    const torch::Tensor pixels = centre.unsqueeze(1) + torch::arange(-1, 2, centre.options());
    return (pixels >= 0) & (pixels < size.unsqueeze(1));
  };
  const torch::Tensor inside = within(cells.row, cells.height).view({-1, 3, 1, 1}) &
                               within(cells.column, cells.width).view({-1, 1, 3, 1});
  const torch::Tensor hidden = ApplyToWindows(hidden_.AsLinear(), windows * inside).relu();
  const torch::Tensor one_hot = OneHot(cells.ratio, config_.anchor_ratios_size());
  const torch::Tensor logits = (objectness_.AsLinear()(hidden) * one_hot).sum(1);
  const torch::Tensor deltas =
      (deltas_.AsLinear()(hidden).unflatten(1, {-1, 4}) * one_hot.unsqueeze(2)).sum(1);
  return {examples.rows.Mean(torch::binary_cross_entropy_with_logits(
              logits, examples.positive.to(torch::kFloat), {}, {}, at::Reduction::None)),
          examples.BoxLoss(deltas, geometry_, {}, /*beta=*/1.0 / 9)};
}

}  // namespace trainmark::maskrcnn
