#include "workloads/maskrcnn/finetune.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/backbone_weights.h"
#include "common/checkpoint/weights.h"
#include "common/config/text_format.h"
#include "common/logging/journal.h"
#include "common/train/run/run.pb.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"
#include "workloads/maskrcnn/model/weights.h"

namespace trainmark::maskrcnn {
namespace {

using Assignments = std::vector<std::string>;

absl::StatusOr<Assignments> BackboneKeys(const Path& weights, Journal& journal) {
  if (IsDetectronFile(weights)) {
    return Assignments{"model.backbone.block=bottleneck",       "model.backbone.blocks=3,4,6,3",
                       "model.backbone.stride=on_1x1",          "model.backbone.norm_epsilon=0",
                       "input.mean=122.7717,115.9465,102.9801", "input.deviation=1,1,1"};
  }
  TM_ASSIGN_OR_RETURN(const StoredState resnet, OpenResNet(weights, journal));
  TM_ASSIGN_OR_RETURN(const BackboneOrigin origin, OriginOf(resnet, weights));
  return AssignmentsFor(origin);
}

// Weights that no run of this workload wrote are taken to be torchvision's maskrcnn_resnet50_fpn,
// or that model with another backbone or other classes.
absl::StatusOr<ModelConfig> ModelOf(const Path& weights, Journal& journal) {
  TM_ASSIGN_OR_RETURN(StoredState stored, OpenWeights(weights, journal));
  constexpr char kScores[] = "roi_heads.box_predictor.cls_score.bias";
  const std::vector<std::string> names = stored.Names();
  const auto scores =
      std::ranges::find_if(names, [&](const std::string& name) { return name.ends_with(kScores); });
  if (scores == names.end()) {
    return BadInput(
        "%s is not a whole Mask R-CNN; if it is a ResNet, give it as model.backbone_weights in "
        "place of --weights",
        weights.string());
  }
  MaskRcnnConfig config;
  if (const auto saved = stored.texts().find(kConfigText); saved != stored.texts().end()) {
    TM_RETURN_IF_ERROR(ParseTextProto(saved->second, weights.string(), UnknownKeys::kSkip, config));
    return config.model();
  }
  ModelConfig& model = *config.mutable_model();
  model.set_classes(
      c10::multiply_integers(stored.ShapeOf(*scores).value_or(std::vector<int64_t>())));
  model.set_labels(ModelConfig::category_ids);
  model.set_geometry(ModelConfig::torchvision);
  for (const double ratio : {0.5, 1.0, 2.0}) model.mutable_rpn()->add_anchor_ratios(ratio);
  return model;
}

// Returns the keys, other than the backbone's, that decide what a whole model's weights mean.
Assignments HeadKeys(const ModelConfig& model) {
  return {absl::StrCat("model.classes=", model.classes()),
          "model.labels=" + ModelConfig::Labels_Name(model.labels()),
          absl::StrCat("model.channels=", model.channels()),
          "model.geometry=" + ModelConfig::Geometry_Name(model.geometry()),
          absl::StrCat("model.canonical_size=", model.canonical_size()),
          absl::StrCat("model.rpn.anchor_scale=", model.rpn().anchor_scale()),
          "model.rpn.anchor_ratios=" + absl::StrJoin(model.rpn().anchor_ratios(), ","),
          absl::StrCat("model.box_head.width=", model.box_head().width()),
          absl::StrCat("model.mask_head.layers=", model.mask_head().layers()),
          absl::StrCat("model.mask_head.bins=", model.mask_head().bins())};
}

}  // namespace

absl::StatusOr<std::vector<std::string>> AdaptForFinetuning(const Config& config,
                                                            const Purpose& purpose,
                                                            const DataCache& cache) {
  Assignments assignments;
  const auto own = config.Get<MaskRcnnConfig>();
  if (!own.finetune()) return assignments;
  const RunRecord run = config.Get<RunConfig>().run();
  if (!run.weights().empty()) {
    TM_ASSIGN_OR_RETURN(const ModelConfig model, ModelOf(run.weights(), cache.journal));
    assignments = HeadKeys(model);
  }
  if (const Path start = run.weights().empty() ? own.model().backbone_weights() : run.weights();
      !start.empty()) {
    TM_ASSIGN_OR_RETURN(const Assignments backbone, BackboneKeys(start, cache.journal));
    assignments.insert(assignments.end(), backbone.begin(), backbone.end());
  }
  if (!run.data().empty() && (purpose.produces_weights || run.weights().empty())) {
    TM_ASSIGN_OR_RETURN(const std::vector<coco::Category> categories, ReadCategories(run.data()));
    assignments.push_back(
        absl::StrCat("model.classes=", std::max<size_t>(categories.size(), 1) + 1));
    assignments.emplace_back("model.labels=in_order");
  }
  return assignments;
}

}  // namespace trainmark::maskrcnn
