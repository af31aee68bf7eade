#include "workloads/llama/workload.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/optim/adamw.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/saved_config.h"
#include "common/train/workload.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/generated.h"
#include "workloads/llama/data/splits.h"
#include "workloads/llama/eval/evaluator.h"
#include "workloads/llama/eval/predict.h"
#include "workloads/llama/mlperf.h"
#include "workloads/llama/model/decoder.h"
#include "workloads/llama/model/memory.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

class LlamaWorkload final : public Workload {
 public:
  explicit LlamaWorkload(const WorkloadContext& context)
      : context_(context), config_(context.config.Get<LlamaConfig>()), shape_(config_.model()) {}

  absl::Status Allocate() override {
    model_ = std::make_unique<Decoder>(config_, context_.device, context_.weight_layout);
    if (context_.config.Get<RunConfig>().run().weights().empty()) {
      model_->Initialize(context_.seed);
    }
    return absl::OkStatus();
  }

  torch::nn::Module& model() override { return *model_; }
  void AddWeights(State& state) override { model_->AddWeights(state); }
  ShardedWeights* sharded_weights() const override { return model_ ? &model_->weights() : nullptr; }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    if (!context_.data.empty()) return OpenSplits(context_, splits, shape_.vocabulary);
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

  // Every sequence has the same number of labels, so a mean of means is exact.
  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    const torch::Tensor labels = batch["tokens"].slice(1, 1);
    return {{"loss", model_->LossSum(batch["tokens"].slice(1, 0, -1), labels) / labels.numel()}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<LossEvaluator>(*model_, context_.device, context_.communicator);
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    return ScoreDocuments(context_, *model_, emit);
  }

 private:
  std::unique_ptr<Dataset> Generate(std::string_view split, int64_t size) const {
    return std::make_unique<GeneratedSequences>(split, size, config_.input().sequence_length(),
                                                shape_.vocabulary);
  }

  const WorkloadContext context_;
  const LlamaConfig config_;
  const Shape shape_;
  std::unique_ptr<Decoder> model_;
};

Shape ShapeOf(const Config& config) { return Shape(config.Get<LlamaConfig>().model()); }

int64_t SequenceLength(const Config& config) {
  return config.Get<LlamaConfig>().input().sequence_length();
}

// Sets model.vocabulary, if the preset leaves it open.
absl::StatusOr<std::vector<std::string>> Adapt(const Config& whole, const Purpose& /*purpose*/,
                                               const DataCache& /*cache*/) {
  const auto config = whole.Get<LlamaConfig>();
  const RunRecord run = whole.Get<RunConfig>().run();
  if (config.model().has_vocabulary()) return std::vector<std::string>();
  TM_ASSIGN_OR_RETURN(
      const std::optional<Config> trained,
      run.weights().empty() ? std::nullopt : ConfigOfWeights(Definition(), run.weights()));
  const bool is_known =
      trained ? trained->Get<LlamaConfig>().model().has_vocabulary() : !run.data().empty();
  if (!is_known) return std::vector<std::string>();
  TM_ASSIGN_OR_RETURN(const int64_t vocabulary, trained
                                                    ? ShapeOf(*trained).vocabulary
                                                    : VocabularyFor(run.data(), config.input()));
  return std::vector{absl::StrCat("model.vocabulary=", vocabulary)};
}

Measurement HowToMeasure() {
  return {.acceptance = {.preset = "medium", .samples_per_rank = 4},
          .flops_per_sample =
              [](const Config& config) {
                return SequenceLength(config) *
                       ShapeOf(config).FlopsPerToken(SequenceLength(config));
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
  return {
      .name = "llama",
      .config = LlamaConfig::descriptor(),
      .presets =
          {
#include "workloads/llama/presets.inc"
          },
      .metrics = {"val_loss", "perplexity"},
      .validate = [](const Config& config) { return Validate(config.Get<LlamaConfig>().model()); },
      .create = CreateWorkload<LlamaWorkload>,
      .adapt = Adapt,
      .reporting = {.best = {{"val_loss", Better::kLower}}},
      .mlperf = Mlperf(),
      .measurement = HowToMeasure(),
      .model_size = DescribeSize,
      .saves_memory = "model.recompute=true"};
}

}  // namespace trainmark::llama
