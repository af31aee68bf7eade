#include "workloads/dlrm/workload.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/train/definition.h"
#include "common/train/run/run.pb.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/clicks.h"
#include "workloads/dlrm/data/criteo.h"
#include "workloads/dlrm/data/generated_samples.h"
#include "workloads/dlrm/eval/evaluator.h"
#include "workloads/dlrm/eval/predict.h"
#include "workloads/dlrm/mlperf.h"
#include "workloads/dlrm/model/model.h"
#include "workloads/dlrm/model/optimizer.h"
#include "workloads/dlrm/model/placement.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {
namespace {

class DlrmWorkload final : public Workload {
 public:
  explicit DlrmWorkload(const WorkloadContext& context)
      : context_(context),
        run_(context.config.Get<RunConfig>()),
        config_(context.config.Get<DlrmConfig>()) {}

  absl::Status Allocate() override {
    TM_ASSIGN_OR_RETURN(ShardingPlan plan, PlaceTables(context_));
    model_ = std::make_unique<Model>(config_.model(), std::move(plan), context_.seed,
                                     context_.device, context_.communicator);
    return absl::OkStatus();
  }

  torch::nn::Module& model() override { return model_->network; }

  void AddWeights(State& state) override {
    model_->AddTo(state);
    state.AddText("vocabulary_sha256", vocabulary_sha256_);
  }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    return context_.data.empty() ? OpenGenerated() : OpenFiles(splits);
  }

  std::unique_ptr<Dataset> GenerateData() const override {
    return Generate("timing", kTerabyteTrainingRows);
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<DlrmOptimizer>(config_.optimizer(), model_->network, model_->tables);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    return {{"loss", model_->Loss(batch)}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<AucEvaluator>(*model_, run_.evaluation().samples_per_rank(),
                                          context_.device, context_.communicator);
  }

  absl::Status Predict(Emit emit) override {
    if (IsRawText(context_.data)) return PredictText(context_, vocabulary_sha256_, *model_, emit);
    TM_ASSIGN_OR_RETURN(const Data data, OpenFiles(Splits::kValidation));
    return PredictSamples(context_, *data.validation, *model_, emit);
  }

 private:
  std::unique_ptr<Dataset> Generate(std::string_view split, int64_t size) const {
    const Shape shape(config_.model());
    return std::make_unique<ClickDataset>(
        ClickDataset::Sources{std::make_shared<GeneratedSamples>(split, size, shape)}, 0, size,
        shape.columns, Order::kRows);
  }

  absl::StatusOr<Data> OpenGenerated() const {
    const GeneratedConfig& generated = config_.generated();
    if (!generated.has_training_samples()) {
      return BadInput("this preset needs --data: a folder with train.txt and val.txt, or day_<n>");
    }
    return Data{Generate("training", generated.training_samples()),
                Generate("validation", generated.validation_samples())};
  }

  absl::StatusOr<Data> OpenFiles(Splits splits);
  absl::Status AdoptVocabulary(const std::string& digest);

  const WorkloadContext context_;
  const RunConfig run_;
  const DlrmConfig config_;
  std::unique_ptr<Model> model_;
  // The digest of the vocabulary that maps ids to table rows, or empty if there is none. It is
  // saved and loaded with the weights.
  std::string vocabulary_sha256_;
};

absl::Status DlrmWorkload::AdoptVocabulary(const std::string& digest) {
  const std::string weights_digest = std::exchange(vocabulary_sha256_, digest);

  if (weights_digest == digest || run_.run().weights().empty() || context_.purpose.only_measures) {
    return absl::OkStatus();
  }
  const std::string problem =
      weights_digest.empty()
          ? "the weights do not say how their ids were numbered, so their tables "
            "may not fit this text"
          : absl::StrCat("the weights number ids as their training data did, and ",
                         context_.data.string(), " numbers them otherwise");
  if (context_.allow.unfit_weights()) {
    context_.journal.Say("warning: " + problem);
    return absl::OkStatus();
  }
  return BadInput("%s; %s, or add allow.unfit_weights=true", problem,
                  weights_digest.empty()
                      ? "give --data the arrays that they were trained on"
                      : "predict takes other text, and so does a model with input.ids=hashed");
}

absl::StatusOr<Data> DlrmWorkload::OpenFiles(Splits splits) {
  TM_ASSIGN_OR_RETURN(
      CriteoData criteo,
      OpenCriteo(context_.data, config_,
                 {.for_training = splits != Splits::kValidation,
                  .wants_terabyte =
                      run_.run().preset() == BenchmarkOf(Definition(), context_.config)->preset,
                  .allow_missing_days = context_.allow.odd_data(),
                  .allow_overlap = context_.allow.overlapping_splits()},
                 context_.data_cache()));
  if (splits != Splits::kValidation && !criteo.training) {
    return BadInput("%s has no rows for training; it needs train.txt or day_<n>",
                    context_.data.string());
  }
  TM_RETURN_IF_ERROR(AdoptVocabulary(criteo.vocabulary_sha256));
  Data data = {std::move(criteo.training), std::move(criteo.validation),
               /*samples_were_read=*/true};
  if (criteo.synthetic_multi_hot)
    data.recipe_deviations = {
        "the recipe differs: multi-hot ids are made by a hash, and are not the benchmark's"};
  return data;
}

}  // namespace

WorkloadDefinition Definition() {
  return {
      .name = "dlrm",
      .config = DlrmConfig::descriptor(),
      .presets =
          {
#include "workloads/dlrm/presets.inc"
          },
      .metrics = {"auc", "val_loss"},
      .validate = [](const Config& config) { return Validate(config.Get<DlrmConfig>().model()); },
      .create = CreateWorkload<DlrmWorkload>,
      .reporting = {.best = {{"auc", Better::kHigher}, {"val_loss", Better::kLower}}},
      .mlperf = Mlperf(),
      .measurement = {.acceptance = {.preset = "dcnv2_capped", .samples_per_rank = 8192},
                      .scale_down = ShrinkTables}};
}

}  // namespace trainmark::dlrm
