#include "workloads/resnet/workload.h"

#include <cmath>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_files.h"
#include "common/data/loader.h"
#include "common/data/overlap.h"
#include "common/device/fast_path.h"
#include "common/kernels/pixels.h"
#include "common/metrics/overflow_count.h"
#include "common/metrics/top_k.h"
#include "common/nn/backbone.h"
#include "common/optim/momentum_optimizer.h"
#include "common/optim/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "common/train/exif_tag.h"
#include "common/train/run.pb.h"
#include "workloads/resnet/class_folders.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/decoder_trial.h"
#include "workloads/resnet/generated_images.h"
#include "workloads/resnet/hyperparameters.h"
#include "workloads/resnet/image_dataset.h"
#include "workloads/resnet/model.h"

namespace trainmark::resnet {
namespace {

std::vector<std::string> BrokenRules(const Config& config) {
  const MomentumOptimizerConfig optimizer = config.Get<ResNetConfig>().optimizer();
  const bool free = optimizer.kind() == MomentumOptimizerConfig::lars &&
                    config.Get<RunConfig>().global_batch_size() >= 32'000;
  if (free || optimizer.momentum() == 0.9) return {};
  return {"optimizer.momentum must be 0.9, except with LARS at a batch of 32k or more"};
}

Benchmark ImageNetBenchmark() {
  return {.preset = "imagenet",
          .training_samples = 1'281'167,
          .validation_samples = 50'000,
          .broken_rules = BrokenRules};
}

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
  }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    return context_.data.empty() ? OpenGenerated() : OpenFolders(splits);
  }

  std::unique_ptr<Dataset> GenerateData() const override {
    return Generate("timing", Definition().benchmark->training_samples);
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(config_.optimizer(), model_);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    return {
        {"loss", torch::cross_entropy_loss(Logits(batch), batch["labels"], {}, at::Reduction::Mean,
                                           /*ignore_index=*/-1, config_.label_smoothing())}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override { return std::make_unique<Scorer>(*this); }

  std::function<void()> CreateInputTrial() const override {
    return CreateDecoderTrial(context_, config_.input());
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override;

  std::vector<MllogEvent> Hyperparameters(const Schedule& schedule) const override {
    return MllogHyperparameters(config_.optimizer(), schedule, context_.samples_per_pass);
  }

  Json Accuracy(const Metrics& metrics) const override { return metrics.at("top1"); }

 private:
  class Scorer final : public Evaluator {
   public:
    explicit Scorer(const ResNetWorkload& workload)
        : workload_(workload),
          accuracy_({1, 5}, workload.context_.device),
          overflows_(workload.context_.device) {}

    void Add(const Batch& batch) override {
      if (batch.size() == 0) return;
      const torch::Tensor logits = workload_.Logits(batch);
      accuracy_.Add(logits, batch["labels"]);
      overflows_.Add(logits.isfinite().all());
      if (shown_.defined()) return;
      constexpr int64_t kShown = 8;
      shown_ = batch["pixels"].slice(0, 0, kShown).clone();
      right_ = (logits.argmax(1) == batch["labels"]).slice(0, 0, kShown);
    }
    absl::StatusOr<Metrics> Finish() override {
      const WorkloadContext& context = workload_.context_;
      TM_RETURN_IF_ERROR(overflows_.Report(/*fatal=*/context.command() == "eval",
                                           context.communicator, context.journal));
      const std::vector<double> shares = accuracy_.Compute(workload_.context_.communicator);
      return Metrics{{"top1", shares[0]}, {"top5", shares[1]}};
    }

    // The first few images in a row, each over a stripe: green if it was classed right, else red.
    Pictures Illustrate() override {
      const torch::Tensor colours = torch::tensor({{220, 0, 0}, {0, 180, 0}}, torch::kByte);
      const torch::Tensor stripes = colours.index_select(0, right_.cpu().to(torch::kLong))
                                        .view({-1, 1, 1, 3})
                                        .expand({-1, shown_.size(1) / 8 + 1, shown_.size(2), 3});
      return {{"samples", torch::cat(torch::cat({shown_.cpu(), stripes}, 1).unbind(), 1)}};
    }

   private:
    const ResNetWorkload& workload_;
    TopKAccuracy accuracy_;
    OverflowCount overflows_;
    torch::Tensor shown_;
    torch::Tensor right_;
  };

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

  // For weights that do not name their classes, when the user's list stands in.
  absl::Status CheckListsAll(const std::vector<std::string>& classes) const {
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
  absl::StatusOr<ImageList> ListAndCheck(const absl::StatusOr<Path>& folder) const;
  std::unique_ptr<Dataset> DatasetOf(ImageList list, std::optional<RandomKey> augmentation) const;

  const WorkloadContext context_;
  const ResNetConfig config_;
  const torch::Tensor mean_;
  const torch::Tensor deviation_;
  ResNet model_;
  // The names of the model's outputs, one on each line. They travel with the weights.
  std::string class_lines_;
};

absl::StatusOr<Data> ResNetWorkload::OpenGenerated() const {
  const GeneratedConfig& generated = config_.generated();
  if (!generated.has_training_samples()) {
    return BadInput("this preset needs --data: a folder with train/<class>/ and val/<class>/");
  }
  if (!class_lines_.empty()) {
    return BadInput("the weights were trained on image files, so this needs --data");
  }
  return Data{Generate("training", generated.training_samples()),
              Generate("validation", generated.validation_samples())};
}

absl::StatusOr<Data> ResNetWorkload::OpenFolders(Splits splits) {
  // Training gives the outputs their meaning. Evaluation goes by the meaning that they have.
  std::vector<std::string> classes = KnownClasses();
  if (splits != Splits::kValidation) TM_RETURN_IF_ERROR(TrainingFolder(context_.data).status());
  if (splits != Splits::kValidation || classes.empty()) {
    TM_ASSIGN_OR_RETURN(classes, FindClasses(context_.data));
    class_lines_ = absl::StrJoin(classes, "\n");
    if (splits == Splits::kValidation) TM_RETURN_IF_ERROR(CheckListsAll(classes));
  }
  if (classes.size() > config_.model().classes()) {
    return BadInput("%s has %d classes and the model has %d; add model.classes=%d",
                    context_.data.string(), classes.size(), config_.model().classes(),
                    classes.size());
  }
  context_.journal.Say(DescribeClasses(classes));

  // The smaller split first, so that a mistake in it shows at once.
  ImageList validation, training;
  if (splits != Splits::kTraining) {
    TM_ASSIGN_OR_RETURN(validation, ListAndCheck(ValidationFolder(context_.data)));
  }
  if (splits != Splits::kValidation) {
    TM_ASSIGN_OR_RETURN(training, ListAndCheck(TrainingFolder(context_.data)));
    if (!context_.allow.odd_data()) TM_RETURN_IF_ERROR(CheckSeveralClasses(training));
    TM_RETURN_IF_ERROR(CheckOverlap(validation.checked.CountAlsoIn(training.checked),
                                    validation.files.size(), "images",
                                    context_.allow.overlapping_splits(), context_.journal));
  }
  training.tag = validation.tag =
      ExifTagFor(context_, ImageNetBenchmark(), training.files.size(), validation.files.size());

  Data data = {.samples_were_read = training.checked.read_any || validation.checked.read_any};
  if (splits != Splits::kTraining) data.validation = DatasetOf(std::move(validation), {});
  if (splits != Splits::kValidation) {
    data.training = DatasetOf(std::move(training), RandomKey(context_.seed, "augment"));
  }
  return data;
}

absl::StatusOr<ImageList> ResNetWorkload::ListAndCheck(const absl::StatusOr<Path>& folder) const {
  TM_RETURN_IF_ERROR(folder.status());
  for (const Path& written : {context_.out, context_.cache}) {
    if (!written.empty() && IsWithin(written, *folder)) {
      return BadInput("%s is among the images of %s; choose another --out or --cache",
                      written.string(), folder->string());
    }
  }
  TM_ASSIGN_OR_RETURN(ImageList list, ListSplit(*folder, KnownClasses()));
  context_.journal.Say(absl::StrFormat("%d images of %d classes in %s", list.files.size(),
                                       std::set(list.labels.begin(), list.labels.end()).size(),
                                       folder->string()));
  TM_ASSIGN_OR_RETURN(list.checked, CheckImages(*folder, list.files, context_.data_cache()));
  return list;
}

std::unique_ptr<Dataset> ResNetWorkload::DatasetOf(ImageList list,
                                                   std::optional<RandomKey> augmentation) const {
  const Path folder = list.root;
  auto images = std::make_unique<ImageDataset>(std::move(list), config_.input(), augmentation,
                                               context_.device, context_.journal);
  if (ActsAsGpu(context_.device)) {
    context_.journal.Say(absl::StrCat(folder.string(), " is decoded by ", images->WhatDecodes()));
  }
  return images;
}

absl::Status ResNetWorkload::Predict(absl::FunctionRef<absl::Status(const Json&)> emit) {
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> files, ImagesAt(context_.data));
  std::vector<std::string> classes = KnownClasses();
  if (classes.empty()) {
    TM_ASSIGN_OR_RETURN(const Path list, InAnyCase(context_.data, kClassesFile));
    if (Exists(list)) {
      TM_ASSIGN_OR_RETURN(classes, ReadClasses(list));
      TM_RETURN_IF_ERROR(CheckListsAll(classes));
    }
  }
  const ImageDataset images({.files = files}, config_.input(), {}, context_.device,
                            context_.journal);
  const DistributedSampler sampler(std::make_shared<SequentialSampler>(images.size()),
                                   context_.config.Get<RunConfig>().evaluation().samples_per_rank(),
                                   {}, LastBatch::kShort);
  for (Loader loader(images, sampler, {0, sampler.steps_per_epoch(), context_.loader_threads});
       !loader.done();) {
    TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
    const auto [probability, best] = Logits(batch.To(context_.device)).softmax(1).cpu().max(1);
    for (int64_t i = 0; i < batch.size(); ++i) {
      const auto index = best[i].item<int64_t>();
      const std::string& file = files[batch.ids[i].item<int64_t>()];
      if (!std::isfinite(probability[i].item<double>())) return OutputIsNotFinite(file);
      TM_RETURN_IF_ERROR(emit({{"file", file},
                               {"class", index},
                               {"label", index < classes.size() ? Json(classes[index]) : Json()},
                               {"probability", probability[i].item<double>()}}));
    }
  }
  return absl::OkStatus();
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
          .benchmark = ImageNetBenchmark(),
          .validate = ValidateConfig,
          .create = CreateWorkload<ResNetWorkload>};
}

}  // namespace trainmark::resnet
