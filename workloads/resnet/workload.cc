#include "workloads/resnet/workload.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/backbone_weights.h"
#include "common/data/image_listing.h"
#include "common/data/overlap.h"
#include "common/device/fast_path.h"
#include "common/kernels/pixels/pixels.h"
#include "common/nn/backbone.h"
#include "common/optim/momentum_optimizer.h"
#include "common/train/run/exif_tag.h"
#include "common/train/run/run.pb.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/data/class_folders.h"
#include "workloads/resnet/data/decoder_trial.h"
#include "workloads/resnet/data/generated_images.h"
#include "workloads/resnet/data/image_dataset.h"
#include "workloads/resnet/data/splits.h"
#include "workloads/resnet/eval/evaluator.h"
#include "workloads/resnet/eval/predict.h"
#include "workloads/resnet/finetune.h"
#include "workloads/resnet/mlperf.h"
#include "workloads/resnet/model/model.h"

namespace trainmark::resnet {
namespace {

class ResNetWorkload final : public Workload {
 public:
  explicit ResNetWorkload(const WorkloadContext& context)
      : context_(context),
        config_(context.config.Get<ResNetConfig>()),
        mean_(PerChannel(config_.input().mean(), context.device)),
        deviation_(PerChannel(config_.input().deviation(), context.device)),
        model_(config_.model(), context.seed) {
    model_.to(context.device);
  }

  torch::nn::Module& model() override { return model_; }

  void AddWeights(State& state) override {
    state.Add(model_);
    state.AddText("classes", class_lines_);
    state.SetLoadRules(
        {.rename = TorchvisionName, .head = {"fc."}, .always_new_head = config_.finetune()});
  }

  absl::Status LoadPretrained() override {
    if (!config_.finetune() || !context_.purpose.produces_weights) return absl::OkStatus();
    return BadInput(
        "fine-tuning needs --weights: a pretrained ResNet, such as the folder of "
        "timm/resnet18.a1_in1k on Hugging Face");
  }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    return context_.data.empty() ? OpenGenerated() : OpenFolders(splits);
  }

  std::unique_ptr<Dataset> GenerateData() const override {
    return Generate("timing", ImageNetBenchmark().training_samples);
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(config_.optimizer(), model_);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    return {
        {"loss", torch::cross_entropy_loss(Logits(batch), batch["labels"], {}, at::Reduction::Mean,
                                           /*ignore_index=*/-1, config_.label_smoothing())}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<TopKEvaluator>(AsClassifier(), context_);
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override;

 private:
  Classifier AsClassifier() const { return std::bind_front(&ResNetWorkload::Logits, this); }

  torch::Tensor Logits(const Batch& batch) const {
    const torch::Tensor mirror =
        batch.tensors.contains("mirror") ? batch["mirror"] : torch::Tensor();
    return model_.Classify(NormalizePixels(batch["pixels"], mirror, mean_, deviation_,
                                           InputChannelsFor(context_.device)));
  }

  std::unique_ptr<Dataset> Generate(std::string_view split, int64_t samples) const {
    return std::make_unique<GeneratedImages>(split, samples, config_.input().size(),
                                             config_.model().classes(), ActsAsGpu(context_.device));
  }

  std::vector<std::string> KnownClasses() const {
    return absl::StrSplit(class_lines_, '\n', absl::SkipEmpty());
  }

  // When the weights do not name their classes, the user's list is used instead. Checks that the
  // list names every output of the model.
  absl::Status CheckNamesEveryOutput(const std::vector<std::string>& classes) const {
    if (classes.size() >= config_.model().classes() || context_.allow.unfit_weights())
      return absl::OkStatus();
    return BadInput(
        "the weights do not name their %d classes, and --data has only %d; list all in order in "
        "%s, "
        "or add allow.unfit_weights=true if these are the first",
        config_.model().classes(), classes.size(), (context_.data / kClassesFile).string());
  }

  absl::StatusOr<Data> OpenGenerated() const;
  absl::StatusOr<Data> OpenFolders(Splits splits);
  std::unique_ptr<Dataset> DatasetOf(ImageList list, std::optional<RandomKey> augmentation) const;

  const WorkloadContext context_;
  const ResNetConfig config_;
  const torch::Tensor mean_;
  const torch::Tensor deviation_;
  ResNet model_;
  // The class name of each of the model's outputs, one per line. It is saved with the weights.
  std::string class_lines_;
};

absl::StatusOr<Data> ResNetWorkload::OpenGenerated() const {
  const GeneratedConfig& generated = config_.generated();
  if (!generated.has_training_samples()) {
    return BadInput(
        "this preset needs --data: a folder of class folders, or train/<class>/ and val/<class>/");
  }
  if (!class_lines_.empty()) {
    return BadInput("the weights were trained on image files, so this needs --data");
  }
  return Data{Generate("training", generated.training_samples()),
              Generate("validation", generated.validation_samples())};
}

absl::StatusOr<Data> ResNetWorkload::OpenFolders(Splits splits) {
  // Training takes the classes from the data. Evaluation uses those saved with the weights, if any.
  const bool trains = splits != Splits::kValidation;
  const SplitsRequest request = {.data = context_.data,
                                 .training = trains,
                                 .validation = splits != Splits::kTraining,
                                 .classes = trains ? std::vector<std::string>() : KnownClasses(),
                                 .validation_share = config_.input().has_validation_share()
                                                         ? config_.input().validation_share()
                                                         : 0.2,
                                 .allow_odd_data = context_.allow.odd_data(),
                                 .written = {context_.out, context_.cache}};
  const auto check_classes = [&](const std::vector<std::string>& classes) {
    if (classes.size() > config_.model().classes()) {
      return BadInput("%s has %d classes and the model has %d; add model.classes=%d",
                      context_.data.string(), classes.size(), config_.model().classes(),
                      classes.size());
    }
    return trains || !request.classes.empty() ? absl::OkStatus() : CheckNamesEveryOutput(classes);
  };
  TM_ASSIGN_OR_RETURN(ImageSplits opened,
                      OpenSplits(request, context_.data_cache(), check_classes));
  auto& [classes, training, validation] = opened;
  class_lines_ = absl::StrJoin(classes, "\n");
  TM_RETURN_IF_ERROR(CheckOverlap(validation.checked.CountAlsoIn(training.checked),
                                  validation.files.size(), "images",
                                  context_.allow.overlapping_splits(), context_.journal));
  training.tag = validation.tag =
      ExifTagFor(context_, ImageNetBenchmark(), training.files.size(), validation.files.size());

  Data data = {.samples_were_read = training.checked.read_any || validation.checked.read_any};
  if (splits != Splits::kTraining) data.validation = DatasetOf(std::move(validation), {});
  if (splits != Splits::kValidation) {
    data.training = DatasetOf(std::move(training), RandomKey(context_.seed, "augment"));
  }
  return data;
}

std::unique_ptr<Dataset> ResNetWorkload::DatasetOf(ImageList list,
                                                   std::optional<RandomKey> augmentation) const {
  const Path folder = list.root;
  auto images = std::make_unique<ImageDataset>(std::move(list), config_.input(), augmentation,
                                               context_.device, context_.journal);
  if (ActsAsGpu(context_.device)) {
    context_.journal.Say(
        absl::StrCat(folder.string(), " is decoded by ", images->DescribeDecoder()));
  }
  return images;
}

absl::Status ResNetWorkload::Predict(absl::FunctionRef<absl::Status(const Json&)> emit) {
  TM_ASSIGN_OR_RETURN(const std::vector<ImageFile> files,
                      ListImagesToPredict(context_.data, context_.data_cache()));
  std::vector<std::string> classes = KnownClasses();
  if (classes.empty()) {
    TM_ASSIGN_OR_RETURN(classes, ReadClasses(context_.data));
    if (!classes.empty()) TM_RETURN_IF_ERROR(CheckNamesEveryOutput(classes));
  }
  if (classes.empty()) {
    TM_ASSIGN_OR_RETURN(classes,
                        PublishedClasses(context_.config.Get<RunConfig>().run().weights()));
  }
  return PredictClasses(AsClassifier(), files, classes, context_, emit);
}

absl::Status ValidateConfig(const Config& whole) {
  const auto config = whole.Get<ResNetConfig>();
  TM_RETURN_IF_ERROR(ValidatePerChannel(config.input()));
  return At("model.backbone", Validate(config.model().backbone()));
}

}  // namespace

WorkloadDefinition Definition() {
  return {.name = "resnet",
          .config = ResNetConfig::descriptor(),
          .presets =
              {
#include "workloads/resnet/presets.inc"
              },
          .metrics = {"top1", "top5"},

          .validate = ValidateConfig,
          .create = CreateWorkload<ResNetWorkload>,
          .adapt = AdaptForFinetuning,
          .mlperf = Mlperf(),
          .measurement = {
              .acceptance = {.preset = "imagenet", .samples_per_rank = 256, .is_default = true},
              .create_input_trial = [](const WorkloadContext& context) {
                return CreateDecoderTrial(context, context.config.Get<ResNetConfig>().input());
              }}};
}

}  // namespace trainmark::resnet
