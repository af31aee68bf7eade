#include "workloads/llama/workload.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/kernels/dropout/dropout.h"
#include "common/optim/adamw.h"
#include "common/train/run/run.pb.h"
#include "common/train/workload.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/generated.h"
#include "workloads/llama/data/layout.h"
#include "workloads/llama/data/splits.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/eval/evaluator.h"
#include "workloads/llama/eval/generate.h"
#include "workloads/llama/eval/predict.h"
#include "workloads/llama/mlperf.h"
#include "workloads/llama/model/decoder.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/model/memory.h"
#include "workloads/llama/model/shape.h"
#include "workloads/llama/weights/adapt.h"
#include "workloads/llama/weights/base.h"
#include "workloads/llama/weights/export.h"

namespace trainmark::llama {
namespace {

class LlamaWorkload final : public Workload {
 public:
  explicit LlamaWorkload(const WorkloadContext& context)
      : context_(context),
        config_(context.config.Get<LlamaConfig>()),
        shape_(config_.model()),
        generated_length_(config_.input().sequence_length()) {}

  absl::Status Allocate() override {
    model_ = std::make_unique<Decoder>(config_, context_.device, context_.weight_layout);
    // A trial or the cost meter loads nothing.
    const bool is_loaded =
        !context_.purpose.only_measures &&
        (has_adapters() ? has_base() : !context_.config.Get<RunConfig>().run().weights().empty());
    // A random base is not saved, so it must be the same in every run.
    if (!is_loaded) model_->Initialize(has_adapters() ? 0 : context_.seed);
    model_->InitializeAdapters(context_.seed);
    return absl::OkStatus();
  }

  absl::StatusOr<Path> LoadFrozenWeights() override {
    if (!has_adapters()) return Path();
    if (!has_base()) {
      context_.journal.Say(
          "note: the adapters' base is random; to fine-tune a model, add --weights=FOLDER");
      return Path();
    }
    const Path base = config_.lora().base();
    TM_RETURN_IF_ERROR(CheckBase(config_.lora(), context_.data_cache()));
    State frozen;
    model_->AddWeights(frozen);
    frozen.SetLoadRules(RulesForWeights(config_.model()));
    TM_RETURN_IF_ERROR(LoadWeights(WeightsOfBase(base), frozen, context_.journal));
    if (const std::optional<std::string> name = FindNonFinite(frozen, context_.communicator)) {
      return BadInput("%s: tensor %s is not finite", base.string(), *name);
    }
    const Path given = context_.config.Get<RunConfig>().run().weights();
    return WeightsOfBase(given) == WeightsOfBase(base) ? given : base;
  }

  absl::StatusOr<std::map<Path, std::string>> FilesToKeep() const override {
    TM_ASSIGN_OR_RETURN(const auto files, TokenizerFiles(config_.input()));
    std::map<Path, std::string> kept;
    for (const auto& [name, contents] : files) kept[Path(kTokenizerFolder) / name] = contents;
    return kept;
  }

  torch::nn::Module& model() override { return *model_; }
  void AddWeights(State& state) override {
    has_adapters() ? model_->AddAdapters(state) : model_->AddWeights(state);
    state.SetLoadRules(has_adapters() ? RulesForAdapters() : RulesForWeights(config_.model()));
  }
  ShardedWeights* sharded_weights() const override { return model_ ? &model_->weights() : nullptr; }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    if (!context_.data.empty()) return OpenFiles(splits);
    int64_t validation = config_.generated().validation_sequences();
    if (config_.input().has_validation_sequences()) {
      validation = std::min(validation, config_.input().validation_sequences());
    }
    return Data{Generate("training", config_.generated().training_sequences()),
                Generate("validation", validation)};
  }

  std::unique_ptr<Dataset> GenerateData() const override { return Generate("timing", 1 << 20); }

  Optimizers CreateOptimizers() override {
    const OptimizerConfig& adam = config_.optimizer();
    const AdamW::Options options = {.beta1 = adam.beta1(),
                                    .beta2 = adam.beta2(),
                                    .epsilon = adam.epsilon(),
                                    .weight_decay = adam.weight_decay(),
                                    .groups = adam.groups(),
                                    .decays_vectors = false};
    return OneOptimizer<AdamW>(options, model_->weights().Parameters());
  }

  Losses ComputeLosses(const Batch& batch, const StepState& step) override {
    const torch::Tensor& tokens = batch["tokens"];
    const bool drops = has_adapters() && config_.lora().dropout() > 0;
    const torch::Tensor keys =
        drops ? DropoutKeys(step.seed, step.step, batch.ids, tokens.size(1)) : torch::Tensor();
    return {{"loss", Loss::Sum(model_->LossSum(tokens, batch["labels"], keys), "counts")}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<LossEvaluator>(*model_, context_.device, context_.communicator,
                                           config_.input().mean_over_rows());
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(const Layout layout, FindData(context_.data, config_.input()));
    return (layout.is_text ? ContinuePrompts : ScoreDocuments)(context_, layout.all, *model_, emit);
  }

 private:
  bool has_adapters() const { return config_.lora().rank() > 0; }
  bool has_base() const {
    return !config_.lora().base().empty() || !config_.lora().base_sha256().empty();
  }

  absl::StatusOr<Data> OpenFiles(Splits splits) {
    TM_ASSIGN_OR_RETURN(Data data, OpenSplits(context_, splits, shape_.vocabulary));
    if (has_adapters()) data.recipe_deviations = DeviationsFromLoraRules(context_.config);
    // Warming up at the full length might take far more time and memory than any real batch. The
    // memory plan has covered that length.
    if (data.mean_sample)
      generated_length_ = std::min(RoundUp(data.mean_sample->tokens, 8), generated_length_);
    return data;
  }

  std::unique_ptr<Dataset> Generate(std::string_view split, int64_t size) const {
    return std::make_unique<GeneratedSequences>(split, size, generated_length_, shape_.vocabulary);
  }

  const WorkloadContext context_;
  const LlamaConfig config_;
  const Shape shape_;
  int64_t generated_length_;
  std::unique_ptr<Decoder> model_;
};

Shape ShapeOf(const Config& config) { return Shape(config.Get<LlamaConfig>().model()); }

int64_t SequenceLength(const Config& config) {
  return config.Get<LlamaConfig>().input().sequence_length();
}

absl::StatusOr<std::vector<std::string>> Adapt(const Config& whole, const Purpose& /*purpose*/,
                                               const DataCache& cache) {
  TM_RETURN_IF_ERROR(whole.Validate());
  const auto run = whole.Get<RunConfig>();
  TM_ASSIGN_OR_RETURN(LlamaConfig config, FollowWeights(Definition(), whole.Get<LlamaConfig>(),
                                                        run.run().weights(), cache));
  if (!config.model().has_vocabulary()) {
    TM_ASSIGN_OR_RETURN(const std::optional<int64_t> vocabulary,
                        VocabularyFor(run.run().data(), config.input()));
    if (vocabulary) config.mutable_model()->set_vocabulary(*vocabulary);
  }
  std::vector<std::string> assignments = AssignmentsOf(config);
  if (config.lora().rank() > 0 && run.evaluation().has_skipped() &&
      run.submission().division() == SubmissionConfig::closed) {
    assignments.push_back(
        absl::StrCat("evaluation.skipped=", SkippedEvaluations(run.global_batch_size())));
  }
  return assignments;
}

absl::Status ValidateKeys(const Config& whole) {
  const auto config = whole.Get<LlamaConfig>();
  TM_RETURN_IF_ERROR(Validate(config.model()));
  if (config.lora().rank() == 0 && !config.lora().base().empty()) {
    return BadInput("lora.base is for adapters; set lora.rank too, or use --weights");
  }
  const GenerationConfig& generation = config.generation();
  if (generation.temperature() == 0 && (generation.has_top_k() || generation.top_p() < 1)) {
    return BadInput("generation.top_k and top_p are for sampling; add generation.temperature=1");
  }
  return Validate(config.lora(), Shape(config.model()));
}

Measurement HowToMeasure() {
  return {.acceptance = {.preset = "medium", .samples_per_rank = 4},
          .flops_per_sample =
              [](const Config& config) {
                return ShapeOf(config).FlopsOfSample(
                    SequenceLength(config), SequenceLength(config),
                    /*frozen=*/config.Get<LlamaConfig>().lora().rank() > 0);
              },
          .scale_down =
              [](const Config& config, int /*ranks*/) {
                return ScaledDownModel{.depth_key = "model.depth",
                                       .depth = ShapeOf(config).depth,
                                       .size_key = "model.vocabulary",
                                       .size = ShapeOf(config).vocabulary,
                                       .small_size = 1024};
              },
          .shrink_for_trial = [](const Config& config) -> std::vector<std::string> {
            if (ShapeOf(config).depth <= 2) return {};
            // A group may name a block that is left out.
            return {"model.depth=2", "optimizer.groups="};
          },
          .tokens_per_sample = SequenceLength};
}

// Whether the run can count on the fused kernels, whose references keep more for backward.
bool UsesFusedKernels(const RunConfig& run) {
  const FastPathsConfig& paths = run.fast_paths();
  const auto is_on = [&](const char* path) {
    const bool was_rejected = !paths.qualified_on().empty() && run.kernels() == RunConfig::auto_ &&
                              std::ranges::count(paths.qualified(), path) == 0;
    return std::ranges::count(paths.off(), path) == 0 &&
           (std::ranges::count(paths.on(), path) > 0 ||
            (run.kernels() != RunConfig::reference && !was_rejected));
  };
  return is_on("rms_norm") && is_on("swiglu") && is_on("cross_entropy");
}

ModelSize DescribeSize(const Config& config, const PassShape& pass) {
  return SizeOf(config.Get<LlamaConfig>(), pass, UsesFusedKernels(config.Get<RunConfig>()));
}

}  // namespace

WorkloadDefinition Definition() {
  return {.name = "llama",
          .config = LlamaConfig::descriptor(),
          .presets =
              {
#include "workloads/llama/presets.inc"
              },
          .metrics = {"val_loss", "perplexity"},
          .validate = ValidateKeys,
          .create = CreateWorkload<LlamaWorkload>,
          .adapt = Adapt,
          .reporting = {.best = {{"val_loss", Better::kLower}}},
          .mlperf = Mlperf(),
          .measurement = HowToMeasure(),
          .commands = {ExportCommand()},
          .model_size = DescribeSize,
          .saves_memory = "model.recompute=true",
          .trains_in_fp8 = true,
          .preset_for_weights = [](const Path& weights) {
            return PresetForWeights(Definition(), weights);
          }};
}

}  // namespace trainmark::llama
