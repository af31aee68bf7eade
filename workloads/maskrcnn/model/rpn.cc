#include "workloads/maskrcnn/model/rpn.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/parallel.h"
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
  // Both outputs are one product, padded to a width that matrix units take.
  const int64_t padding = RoundUp(5 * ratios, 8) - 5 * ratios;
  const Layer outputs = {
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
        outputs.Connect(hidden.permute({0, 2, 3, 1}).flatten(0, 2)).unflatten(0, {images, -1});
    const torch::Tensor all_scores = cells.narrow(2, 0, ratios).flatten(1);
    const auto [scores, places] = all_scores.topk(std::min(count, all_scores.size(1)), 1);
    const auto own = [&](const torch::Tensor& all) {
      return all.select(1, level).slice(1, 0, std::min(count, all_scores.size(1)));
    };
    own(best.scores).copy_(scores);
    own(best.anchors).copy_(anchors.index({places + first}));
    own(best.deltas)
        .copy_(cells.narrow(2, ratios, 4 * ratios)
                   .reshape({images, -1, 4})
                   .gather(1, places.unsqueeze(2).expand({-1, -1, 4})));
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
      (candidates.scores > -INFINITY) & geometry_.AtLeast(boxes, kShortestSide);
  const torch::Tensor kept =
      Suppress(boxes.flatten(0, 1), usable.flatten(0, 1), geometry_.extra(), config_.nms_overlap());
  const torch::Tensor scores =
      torch::where(kept.view_as(usable), candidates.scores, -INFINITY).flatten(1);

  const int64_t each = std::min<int64_t>(
      training ? config_.training_proposals() : config_.test_proposals(), scores.size(1));
  Proposals proposals = {boxes.flatten(1, 2), scores > -INFINITY};
  if (training && config_.share_proposals()) {
    const torch::Tensor best = std::get<1>(scores.flatten().topk(each * scores.size(0)));
    proposals.real &= torch::zeros_like(kept).flatten().scatter(0, best, true).view_as(scores);
  } else {
    const torch::Tensor best = std::get<1>(scores.topk(each, 1));
    proposals = {proposals.boxes.gather(1, best.unsqueeze(2).expand({-1, -1, 4})),
                 proposals.real.gather(1, best)};
  }
  proposals.boxes = torch::where(proposals.real.unsqueeze(2), proposals.boxes, 0);
  if (!training) {
    proposals.finite = (candidates.scores < INFINITY).all() & candidates.deltas.isfinite().all();
  }
  return proposals;
}

torch::Tensor Rpn::MatchAnchors(const torch::Tensor& anchors, const torch::Tensor& sizes,
                                const Objects& objects) const {
  const MatchRule rule = {.positive = static_cast<float>(config_.positive_overlap()),
                          .negative = static_cast<float>(config_.negative_overlap()),
                          .rescue = true,
                          .extra = geometry_.extra()};
  torch::Tensor matches = Match(anchors.unsqueeze(0), objects.boxes, objects.counts, rule);
  if (config_.ignore_border_anchors()) {
    matches.masked_fill_(~geometry_.Inside(anchors, sizes.unsqueeze(1)), kIgnored);
  }
  return matches;
}

// Three bins over three pixels, with one sample each, fall exactly on those pixels.
Regions Rpn::Windows(const Examples& examples, const Cells& cells) {
  const torch::Tensor centre = torch::stack({cells.column, cells.row}, 1).to(torch::kFloat);
  const torch::Tensor stride =
      torch::full_like(cells.level, kFinestStride).bitwise_left_shift(cells.level);
  return {.boxes = torch::cat({centre - 1.5, centre + 1.5}, 1) * stride.unsqueeze(1),
          .images = examples.rows.images,
          .levels = torch::where(examples.rows.real, cells.level, -1),
          .bins = 3,
          .samples = 1};
}

std::pair<torch::Tensor, torch::Tensor> Rpn::Losses(const torch::Tensor& windows,
                                                    const Examples& examples,
                                                    const Cells& cells) const {
  // RoIAlign repeats a level's border, where the convolution pads with zeros.
  const auto within = [](const torch::Tensor& centre, const torch::Tensor& size) {
    const torch::Tensor pixels = centre.unsqueeze(1) + torch::arange(-1, 2, centre.options());
    return (pixels >= 0) & (pixels < size.unsqueeze(1));
  };
  const torch::Tensor inside = within(cells.row, cells.height).view({-1, 3, 1, 1}) &
                               within(cells.column, cells.width).view({-1, 1, 3, 1});
  const torch::Tensor hidden = hidden_.Connect(windows * inside).relu();
  const torch::Tensor own = OneHot(cells.ratio, config_.anchor_ratios_size());
  const torch::Tensor logits = (objectness_.Connect(hidden) * own).sum(1);
  const torch::Tensor deltas =
      (deltas_.Connect(hidden).unflatten(1, {-1, 4}) * own.unsqueeze(2)).sum(1);
  return {examples.rows.Mean(torch::binary_cross_entropy_with_logits(
              logits, examples.positive.to(torch::kFloat), {}, {}, at::Reduction::None)),
          examples.BoxLoss(deltas, geometry_, {}, /*beta=*/1.0 / 9)};
}

}  // namespace trainmark::maskrcnn
