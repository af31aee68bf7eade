#include "workloads/maskrcnn/model/model.h"

#include <tuple>
#include <vector>

#include "common/kernels/pixels/pixels.h"
#include "workloads/maskrcnn/kernels/matching.h"
#include "workloads/maskrcnn/model/examples.h"

namespace trainmark::maskrcnn {
namespace {

// A frozen batch norm without trained statistics does not normalise, so a randomly initialised
// backbone would double the variance in every block. To prevent that, this sets the scales of the
// first norm and of each block's last norm. Pretrained weights overwrite them.
void InitializeFrozenNormScales(const MaskRcnnConfig& config, const Backbone& backbone) {
  const BackboneConfig& shape = config.model().backbone();
  if (shape.norm() != BackboneConfig::frozen) return;
  constexpr double kTypicalPixelDeviation = 64;
  const char* last = shape.block() == BackboneConfig::bottleneck ? ".bn3.weight" : ".bn2.weight";
  for (const auto& buffer : backbone.named_buffers()) {
    if (buffer.key() == "bn1.weight")
      buffer->fill_(config.input().deviation(0) / kTypicalPixelDeviation);
    if (buffer.key().ends_with(last)) buffer->fill_(0.2);
  }
}

// valid: [N, S] bool. Returns each element's column index where `valid` is true, and -1 elsewhere.
torch::Tensor ValidIndices(const torch::Tensor& valid) {
  return torch::where(valid, torch::arange(valid.size(1), valid.options().dtype(torch::kLong)), -1);
}

}  // namespace

MaskRcnn::MaskRcnn(const MaskRcnnConfig& config, uint64_t seed, torch::Device device)
    : config_(config.model()),
      geometry_(config_.geometry()),
      mean_(PerChannel(config.input().mean(), device)),
      deviation_(PerChannel(config.input().deviation(), device)),
      features_(config_, *this, seed),
      anchors_(config_, features_.levels(), device),
      rpn_(config_, {*this, seed}),
      box_head_(config_, {*this, seed}),
      mask_head_(config_, {*this, seed}) {
  InitializeFrozenNormScales(config, backbone());
  Module::to(device);
}

torch::Tensor MaskRcnn::Normalize(const Batch& batch) const {
  torch::Tensor images = NormalizePixels(batch["pixels"], /*mirror=*/{}, mean_, deviation_,
                                         InputChannelsFor(mean_.device()));
  // The padding is zeroed a row of pixels at a time, since a loop over three channels would not
  // vectorise.
  const torch::Tensor rows = images.permute({0, 2, 3, 1}).flatten(2);
  const auto before = [&](const torch::Tensor& ends, int64_t size) {
    return (torch::arange(size, ends.options()) < ends.unsqueeze(1)).to(rows.dtype());
  };
  rows.mul_(before(images.size(1) * batch["sizes"].select(1, 0), rows.size(2)).unsqueeze(1));
  rows.mul_(before(batch["sizes"].select(1, 1), rows.size(1)).unsqueeze(2));
  return images;
}

Regions MaskRcnn::RegionsOf(const torch::Tensor& boxes, const Rows& rows, int bins) const {
  constexpr int kCanonicalLevel = 2;
  const torch::Tensor sides = geometry_.Sides(boxes);
  const torch::Tensor size = (sides.select(1, 0) * sides.select(1, 1)).sqrt();
  // The pyramid's last level is used only by the RPN.
  const torch::Tensor level = ((size / config_.canonical_size() + 1e-6).log2() + kCanonicalLevel)
                                  .floor()
                                  .to(torch::kLong)
                                  .clamp(0, features_.levels() - 2);
  return {boxes, rows.images, torch::where(rows.valid, level, -1), bins, /*samples=*/2};
}

std::map<std::string, torch::Tensor> MaskRcnn::Losses(const Batch& batch, BoxSampler sample) const {
  const torch::Tensor& sizes = batch["sizes"];
  const GroundTruth objects = {batch["boxes"],
                               batch["labels"],
                               batch["counts"],
                               {batch["edges"], batch["starts"], batch["edge_slots"].size(1)}};
  const Pyramid pyramid = features_.Forward(Normalize(batch));

  const torch::Tensor anchors =
      anchors_.Generate(pyramid, batch["pixels"].size(1), batch["pixels"].size(2));
  const torch::Tensor anchor_matches = rpn_.MatchAnchors(anchors, sizes, objects);
  const Quota anchor_quota = {config_.rpn().samples(), config_.rpn().samples() / 2};
  const Examples for_rpn(
      anchors.unsqueeze(0), anchor_matches,
      sample(Stage::kAnchors, anchors.unsqueeze(0), anchor_matches, anchor_quota), objects);
  const Cells cells = anchors_.Locate(pyramid, for_rpn.rows.indices);

  // The ground-truth boxes are added to the proposals. They come last, so that the amount of their
  // padding changes no other box's index, on which random sampling depends.
  const Proposals proposals = rpn_.Propose(pyramid, anchors, sizes, /*training=*/true);
  const torch::Tensor candidates = torch::cat({proposals.boxes, objects.boxes}, 1);
  const torch::Tensor valid = torch::cat({proposals.valid, objects.labels > 0}, 1);
  const float overlap = config_.box_head().positive_overlap();
  const torch::Tensor matches =
      Match(candidates, objects.boxes, objects.counts,
            {overlap, overlap, /*allow_low_quality=*/false, geometry_.side_offset()})
          .masked_fill(~valid, kIgnored);
  const Quota quota = {config_.box_head().samples(), config_.box_head().samples() / 4};
  const torch::Tensor chosen = sample(Stage::kProposals, candidates, matches, quota);
  const Examples for_boxes(candidates, matches, chosen, objects);
  const torch::Tensor first = chosen.slice(1, 0, quota.positives);
  const Examples for_masks(candidates, matches,
                           first.masked_fill(matches.gather(1, first.clamp_min(0)) < 0, -1),
                           objects);

  const std::vector<torch::Tensor> pooled =
      RoiAlign(pyramid, {Rpn::Windows(for_rpn, cells),
                         RegionsOf(for_boxes.boxes, for_boxes.rows, BoxHead::kBins),
                         RegionsOf(for_masks.boxes, for_masks.rows, mask_head_.bins())});
  std::map<std::string, torch::Tensor> losses;
  std::tie(losses["loss_objectness"], losses["loss_rpn_box_reg"]) =
      rpn_.Losses(pooled[0], for_rpn, cells);
  std::tie(losses["loss_classifier"], losses["loss_box_reg"]) =
      box_head_.Losses(pooled[1], for_boxes);
  losses["loss_mask"] = mask_head_.Loss(pooled[2], for_masks, objects.outlines);
  losses[kPositiveRois] = for_masks.positive.sum() / static_cast<double>(batch.size());
  return losses;
}

Detections MaskRcnn::Detect(const Batch& batch) const {
  const Pyramid pyramid = features_.Forward(Normalize(batch));
  const torch::Tensor anchors =
      anchors_.Generate(pyramid, batch["pixels"].size(1), batch["pixels"].size(2));
  const Proposals proposals = rpn_.Propose(pyramid, anchors, batch["sizes"], /*training=*/false);
  const Rows all(ValidIndices(torch::ones_like(proposals.valid)));
  const ScoredBoxes found = box_head_.Detect(
      RoiAlign(pyramid, {RegionsOf(all.Gather(proposals.boxes), all, BoxHead::kBins)})[0],
      proposals, batch["sizes"]);

  const Rows rows(ValidIndices(found.scores > 0));
  const torch::Tensor boxes = torch::where(rows.valid.unsqueeze(1), rows.Gather(found.boxes), 0);
  const torch::Tensor labels = rows.Gather(found.labels);
  const torch::Tensor pooled = RoiAlign(pyramid, {RegionsOf(boxes, rows, mask_head_.bins())})[0];
  const torch::Tensor masks = mask_head_.Logits(pooled, labels);
  return {
      rows,
      boxes,
      rows.Gather(found.scores),
      labels,
      masks.sigmoid(),
      pyramid.back().isfinite().all() & proposals.finite & found.finite & masks.isfinite().all()};
}

}  // namespace trainmark::maskrcnn
