#include "workloads/maskrcnn/workload.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/overlap.h"
#include "common/kernels/pixels/pixels.h"
#include "common/nn/backbone.h"
#include "common/optim/momentum_optimizer.h"
#include "common/train/run/exif_tag.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/audit.h"
#include "workloads/maskrcnn/data/dataset.h"
#include "workloads/maskrcnn/data/generated.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/data/split.h"
#include "workloads/maskrcnn/eval/evaluator.h"
#include "workloads/maskrcnn/eval/predict.h"
#include "workloads/maskrcnn/eval/results_command.h"
#include "workloads/maskrcnn/finetune.h"
#include "workloads/maskrcnn/kernels/sampling.h"
#include "workloads/maskrcnn/mlperf.h"
#include "workloads/maskrcnn/model/model.h"
#include "workloads/maskrcnn/model/weights.h"

namespace trainmark::maskrcnn {
namespace {

class MaskRcnnWorkload final : public Workload {
 public:
  explicit MaskRcnnWorkload(const WorkloadContext& context)
      : context_(context),
        config_(context.config.Get<MaskRcnnConfig>()),
        model_(config_, context.seed, context.device) {}

  torch::nn::Module& model() override { return model_; }

  void AddWeights(State& state) override {
    state.Add(model_);
    state.AddText("categories", categories_);
    state.SetLoadRules(
        {.rename = CurrentName,
         .head = {"roi_heads.box_predictor.", "roi_heads.mask_predictor.mask_fcn_logits."},
         .always_new_head = config_.finetune()});
  }

  absl::Status LoadPretrained() override;
  absl::StatusOr<Data> OpenData(Splits splits) override;

  std::unique_ptr<Dataset> GenerateData() const override {
    constexpr int kScenes = 64;
    const auto split = std::make_shared<const Split>(GenerateSplit("timing", kScenes, config_));
    return std::make_unique<DetectionDataset>(
        split, config_, Labels::Create(split->annotations.categories, config_.model()).value(),
        DetectionDataset::Options{ShapesFor(context_.device), RandomKey(0, "augment")});
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(config_.optimizer(), model_);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& step) override {
    const auto values = model_.Losses(batch, [&](Stage stage, const torch::Tensor& /*candidates*/,
                                                 const torch::Tensor& matches, Quota quota) {
      return Sample(matches, quota,
                    {step.seed, step.step, batch.ids, static_cast<uint32_t>(stage)});
    });
    Losses losses(values.begin(), values.end());
    losses.at(kPositiveRois).logged_only = true;
    return losses;
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<CocoEvaluator>(model_, Geometry(config_.model().geometry()), labels_,
                                           validation_, context_);
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(labels_, Labels::FromText(categories_, config_.model()));
    return PredictImages(model_, config_, labels_, context_, emit);
  }

  Json Accuracy(const Metrics& metrics) const override {
    return {{"BBOX", metrics.at("box_ap")}, {"SEGM", metrics.at("mask_ap")}};
  }

 private:
  absl::StatusOr<std::shared_ptr<const Split>> Open(bool training) const;
  absl::StatusOr<Data> DatasetsOf(const std::shared_ptr<const Split>& training) const;

  const WorkloadContext context_;
  const MaskRcnnConfig config_;
  MaskRcnn model_;
  // The category of each of the model's outputs, in the format of Labels::ToText. It is saved and
  // loaded with the weights.
  std::string categories_;
  Labels labels_;
  std::shared_ptr<const Split> validation_;
};

absl::Status MaskRcnnWorkload::LoadPretrained() {
  const BackboneConfig& backbone = config_.model().backbone();
  if (config_.model().backbone_weights().empty()) {
    const bool frozen = backbone.norm() == BackboneConfig::frozen || backbone.frozen_stages() > 0;
    const bool trains = context_.purpose.produces_weights;
    if (!frozen || !trains || context_.data.empty() || context_.allow.unfit_weights())
      return absl::OkStatus();
    return BadInput(
        "this preset freezes part of the backbone, which would stay random; give "
        "model.backbone_weights or --weights, or add allow.unfit_weights=true");
  }
  const Path path = config_.model().backbone_weights();
  TM_RETURN_IF_ERROR(
      At("model.backbone_weights", LoadBackbone(path, model_.backbone(), context_.journal)));
  if (!context_.allow.unfit_weights()) {
    TM_RETURN_IF_ERROR(At("model.backbone_weights", CheckBackboneSuits(path, config_)));
  }
  context_.journal.Say(absl::StrCat("backbone ", path.string()));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Split>> MaskRcnnWorkload::Open(bool training) const {
  if (!context_.data.empty()) {
    const InputConfig& input = config_.input();
    const SplitOptions options = {
        .allow_few_masks = context_.allow.odd_data(),
        .crowds_are_objects = input.crowds_are_objects(),
        .validation_share = input.has_validation_share() ? input.validation_share() : 0.2};
    TM_ASSIGN_OR_RETURN(Split split,
                        OpenSplit(context_.data, training, options, context_.data_cache()));
    TM_RETURN_IF_ERROR(CheckCrowdsAreFew(split, context_.allow.odd_data()));
    TM_RETURN_IF_ERROR(CheckBoxesFitMasks(split, context_.allow.odd_data(), context_.journal));
    return std::make_shared<const Split>(std::move(split));
  }
  const GeneratedConfig& generated = config_.generated();
  if (!generated.has_training_samples()) {
    return BadInput(
        "this preset needs --data: a folder of images with annotations in COCO's format");
  }
  return std::make_shared<const Split>(
      training ? GenerateSplit("training", generated.training_samples(), config_)
               : GenerateSplit("validation", generated.validation_samples(), config_));
}

absl::StatusOr<Data> MaskRcnnWorkload::OpenData(Splits splits) {
  using OpenedSplit = absl::StatusOr<std::shared_ptr<const Split>>;
  const OpenedSplit validation =
      splits == Splits::kTraining ? OpenedSplit(nullptr) : Open(/*training=*/false);
  if (!IsBadInput(validation.status())) TM_RETURN_IF_ERROR(validation.status());
  const OpenedSplit opened =
      splits == Splits::kValidation ? OpenedSplit(nullptr) : Open(/*training=*/true);
  TM_RETURN_IF_ERROR(BothErrors(validation.status(), opened.status()));
  validation_ = *validation;
  const std::shared_ptr<const Split>& training = *opened;
  // Training takes the categories from the training split. Evaluation uses the categories that were
  // saved with the weights, or those of the validation split if none were saved.
  const Split& category_source = training ? *training : *validation_;
  const int64_t outputs = config_.model().classes() - 1;
  if (!training && categories_.empty() && config_.model().labels() == ModelConfig::in_order &&
      std::ssize(category_source.annotations.categories) < outputs &&
      !context_.allow.unfit_weights()) {
    return BadInput(
        "the weights do not name their %d categories, and %s has only %d; list all of them there, "
        "or "
        "add allow.unfit_weights=true if these are the first",
        outputs, category_source.name, category_source.annotations.categories.size());
  }
  if (training || categories_.empty())
    categories_ = Labels::ToText(category_source.annotations.categories);
  const absl::StatusOr<Labels> labels = Labels::FromText(categories_, config_.model());
  TM_RETURN_IF_ERROR(At(category_source.name, labels.status()));
  labels_ = *labels;

  return DatasetsOf(training);
}

absl::StatusOr<Data> MaskRcnnWorkload::DatasetsOf(
    const std::shared_ptr<const Split>& training) const {
  DetectionDataset::Options options = {ShapesFor(context_.device),
                                       RandomKey(context_.seed, "augment")};
  int64_t training_samples = 0;
  if (training) {
    ReportLeftOut(*training, config_.model(), context_.journal);
    training_samples = DetectionDataset(training, config_, labels_, options).size();
    if (training_samples == 0) {
      return BadInput("%s has no object to train on: all are crowds or have empty boxes",
                      training->name);
    }
  }
  const int64_t validation_samples = validation_ ? validation_->annotations.images.size() : 0;
  if (training && validation_) {
    TM_RETURN_IF_ERROR(CheckOverlap(validation_->checked.CountAlsoIn(training->checked),
                                    validation_samples, "images",
                                    context_.allow.overlapping_splits(), context_.journal));
  }
  options.tag = ExifTagFor(context_, CocoBenchmark(), training_samples, validation_samples);

  Data data = {.samples_were_read = !context_.data.empty()};
  if (!IsDetectronFile(config_.model().backbone_weights()))
    data.recipe_deviations = {"the backbone did not start from Detectron's R-50.pkl"};
  if (training)
    data.training = std::make_unique<DetectionDataset>(training, config_, labels_, options);
  if (validation_) {
    TM_RETURN_IF_ERROR(
        At(validation_->name, labels_.CheckAgrees(validation_->annotations.categories)));
    options.augmentation.reset();
    data.validation = std::make_unique<DetectionDataset>(validation_, config_, labels_, options);
  }
  return data;
}

absl::Status ValidateConfig(const Config& whole) {
  const auto config = whole.Get<MaskRcnnConfig>();
  const ModelConfig& model = config.model();
  TM_RETURN_IF_ERROR(ValidatePerChannel(config.input()));
  if (config.input().min_size() > config.input().max_size()) {
    return BadInput("input.min_size is %d, which is more than input.max_size, %d",
                    config.input().min_size(), config.input().max_size());
  }
  if (model.rpn().anchor_ratios().empty()) {
    return BadInput("model.rpn.anchor_ratios is empty; give some, as in 0.5,1,2");
  }
  if (model.rpn().negative_overlap() > model.rpn().positive_overlap()) {
    return BadInput("model.rpn.negative_overlap is more than model.rpn.positive_overlap");
  }
  if (model.backbone().stem() != BackboneConfig::large) {
    return BadInput("model.backbone.stem: the pyramid starts at stride 4, so it must be large");
  }
  return At("model.backbone", Validate(model.backbone()));
}

}  // namespace

WorkloadDefinition Definition() {
  return {.name = "maskrcnn",
          .config = MaskRcnnConfig::descriptor(),
          .presets =
              {
#include "workloads/maskrcnn/presets.inc"
              },
          .metrics = MetricNames(),

          .validate = ValidateConfig,
          .create = CreateWorkload<MaskRcnnWorkload>,
          .adapt = AdaptForFinetuning,
          .reporting = {.headline = {"box_ap", "box_ap50", "mask_ap", "mask_ap50"}},
          .mlperf = Mlperf(),
          .measurement = {.acceptance = {.preset = "coco", .samples_per_rank = 8}},
          .commands = {ResultsCommand()}};
}

}  // namespace trainmark::maskrcnn
