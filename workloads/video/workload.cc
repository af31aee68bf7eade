#include "workloads/video/workload.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/orientation.h"
#include "common/device/fast_path.h"
#include "common/optim/precision.h"
#include "common/train/run.pb.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/generated.h"
#include "workloads/video/data/prepare.h"
#include "workloads/video/data/sources.h"
#include "workloads/video/data/split.h"
#include "workloads/video/data/uses.h"
#include "workloads/video/data/windows.h"
#include "workloads/video/forecaster.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/diffusion.h"
#include "workloads/video/model/shape.h"
#include "workloads/video/model/transformer.h"
#include "workloads/video/optimizer.h"
#include "workloads/video/predict.h"
#include "workloads/video/quality/plan.h"
#include "workloads/video/scorer.h"

namespace trainmark::video {
namespace {

bool TurnsWildly(const Clip& clip) {
  if (!clip.poses.defined() || clip.frames < 2) return false;
  const torch::Tensor actions = ActionBetween(clip.poses.slice(0, 0, -1), clip.poses.slice(0, 1));
  return actions.select(1, 2).abs().median().item<double>() > 1;
}

bool TargetsPsnr(const TargetConfig& target) {
  const auto is_psnr = [](const auto& threshold) { return threshold.metric() == "psnr"; };
  return target.enabled() && (is_psnr(target) || std::ranges::any_of(target.also(), is_psnr));
}

class VideoWorkload final : public Workload {
 public:
  explicit VideoWorkload(const WorkloadContext& context)
      : context_(context),
        config_(context.config.Get<VideoConfig>()),
        targets_psnr_(TargetsPsnr(context.config.Get<RunConfig>().target())),
        diffusion_(config_, context.device) {}

  absl::Status Allocate() override {
    average_ = std::make_unique<Transformer>(config_, context_.device);
    if (context_.config.Get<RunConfig>().run().weights().empty())
      average_->Initialize(context_.seed);
    return absl::OkStatus();
  }

  torch::nn::Module& model() override { return *average_; }

  absl::StatusOr<Data> OpenData(Splits splits) override;

  std::unique_ptr<Dataset> GenerateData() const override {
    return std::make_unique<Windows>(Windows::ForTraining(GenerateNoise(config_), config_, 0));
  }

  Optimizers CreateOptimizers() override {
    trained_ = std::make_unique<Transformer>(config_, context_.device);
    const Precision::Value precision =
        SelectPrecision(context_.config.Get<RunConfig>().precision(), context_.device);
    std::map<std::string, torch::Tensor> rounded;
    if (ActsAsGpu(context_.device) &&
        (precision == Precision::bf16 || precision == Precision::fp16)) {
      rounded = trained_->UseRoundedWeights(precision == Precision::bf16 ? torch::kBFloat16
                                                                         : torch::kHalf);
    }
    return OneOptimizer<AveragingAdamW>(config_.optimizer(), *trained_, *average_, rounded);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    const DenoisingErrors errors = ErrorsOf(*trained_, batch);
    Losses losses = {{"mse", errors.squared.mean()}};
    if (errors.bound.defined()) losses["vb"] = errors.bound.mean();
    return losses;
  }

  std::optional<double> FlopsPerSample() const override {
    // Backward has two products for each of forward's.
    return 3 * 2 * MultiplyAdds(config_) * config_.input().goals();
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override { return CreateScorer(targets_psnr_); }

  std::unique_ptr<Evaluator> CreateFinalEvaluator() override {
    return targets_psnr_ ? nullptr : CreateScorer(/*thorough=*/true);
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(codec_, Codec::Open(config_, context_.device, context_.journal));
    return PredictClips({*average_, diffusion_, codec_, context_.seed}, codec_, config_, context_,
                        emit);
  }

  std::vector<MllogEvent> Hyperparameters(const Schedule& schedule) const override {
    const OptimizerConfig& adam = config_.optimizer();
    const auto run = context_.config.Get<RunConfig>();
    return {{.key = "opt_name", .value = "adamw"},
            {.key = "opt_base_learning_rate", .value = schedule.config().peak_learning_rate()},
            {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()},
            {.key = "opt_adamw_beta_1", .value = adam.beta1()},
            {.key = "opt_adamw_beta_2", .value = adam.beta2()},
            {.key = "opt_adamw_epsilon", .value = adam.epsilon()},
            {.key = "opt_adamw_weight_decay", .value = adam.weight_decay()},
            {.key = "opt_gradient_clip_norm", .value = run.max_gradient_norm()},
            {.key = "ema_decay", .value = adam.average_decay()},
            {.key = "goals_per_sample", .value = config_.input().goals()}};
  }

  Json Accuracy(const Metrics& metrics) const override { return metrics.at("val_loss"); }

 private:
  DenoisingErrors ErrorsOf(const Transformer& network, const Batch& batch) const {
    const auto of_goals = [&](const char* name) { return batch[name].flatten(0, 1); };
    const Conditions conditions = {batch["context"], batch["has_actions"], of_goals("offsets"),
                                   of_goals("actions")};
    const auto denoise = [&](const torch::Tensor& noisy, const torch::Tensor& timesteps) {
      return network.Forward(noisy, timesteps, conditions);
    };
    return diffusion_.Errors(denoise, conditions.LastFrames(), of_goals("goals"), of_goals("noise"),
                             of_goals("timesteps"));
  }

  std::unique_ptr<Evaluator> CreateScorer(bool thorough) const {
    std::optional<Scorer::Sampling> sampling;
    if (plan_) sampling.emplace(*plan_, Forecaster(*average_, diffusion_, codec_, 0), thorough);
    const auto errors = [this](const Batch& batch) {
      const torch::Tensor wanted =
          diffusion_.Wanted(batch["context"].slice(1, -1), batch["goals"], batch["noise"]);
      return torch::stack(
          {ErrorsOf(*average_, batch).squared, wanted.square().mean({2, 3, 4}).flatten()});
    };
    return std::make_unique<Scorer>(errors, sampling, context_);
  }

  absl::StatusOr<SplitClips> GenerateClips() const;
  absl::StatusOr<SplitClips> PrepareClips(Splits splits);
  absl::StatusOr<std::unique_ptr<Dataset>> Checked(std::string_view split, Windows windows) const;

  const WorkloadContext context_;
  const VideoConfig config_;
  const bool targets_psnr_;
  const Diffusion diffusion_;
  std::unique_ptr<Transformer> average_;  // Of the trained one's weights. It is what is scored.
  std::unique_ptr<Transformer> trained_;  // Only while training.
  Codec codec_;
  std::optional<QualityPlan> plan_;  // Once there is validation data.
};

absl::StatusOr<Data> VideoWorkload::OpenData(Splits splits) {
  if (splits != Splits::kTraining) {
    TM_ASSIGN_OR_RETURN(plan_, QualityPlan::Create(config_, context_.device, context_.journal));
  }
  TM_ASSIGN_OR_RETURN(SplitClips clips,
                      context_.data.empty() ? GenerateClips() : PrepareClips(splits));
  Data data;
  if (splits != Splits::kValidation) {
    TM_ASSIGN_OR_RETURN(data.training,
                        Checked("training", Windows::ForTraining(std::move(clips.training), config_,
                                                                 context_.seed)));
  }
  if (!plan_) return data;
  Windows windows = Windows::ForValidation(std::move(clips.validation), config_, plan_->shown);
  if (targets_psnr_ && !windows.Reaches(plan_->second)) {
    return BadInput("the target is for psnr, and no validation window reaches 1 s ahead");
  }
  TM_ASSIGN_OR_RETURN(data.validation, Checked("validation", std::move(windows)));
  return data;
}

absl::StatusOr<SplitClips> VideoWorkload::GenerateClips() const {
  const GeneratedConfig& generated = config_.generated();
  if (!generated.has_training_clips() || config_.model().space() != ModelConfig::pixels) {
    return BadInput("this preset needs --data: a folder of video files, or of trajectories");
  }
  return SplitClips{GenerateScenes("training", generated.training_clips(), config_),
                    GenerateScenes("validation", generated.validation_clips(), config_)};
}

absl::StatusOr<SplitClips> VideoWorkload::PrepareClips(Splits splits) {
  TM_ASSIGN_OR_RETURN(std::vector<Source> sources, FindSources(context_.data, context_.journal));
  TM_RETURN_IF_ERROR(
      AssignUses(context_.data, config_.input().published_layout(), sources, context_.journal));
  std::erase_if(sources, [&](const Source& source) {
    return (splits == Splits::kValidation && source.use == Source::kTraining) ||
           (splits == Splits::kTraining && source.use == Source::kValidation);
  });
  TM_ASSIGN_OR_RETURN(codec_, Codec::Open(config_, context_.device, context_.journal));
  const bool upright = context_.config.Get<RunConfig>().exif_orientation();
  TM_ASSIGN_OR_RETURN(const std::vector<Clip> clips,
                      Prepare(sources, {config_, codec_, context_.device, context_.data,
                                        context_.data_cache(), context_.communicator.shard(),
                                        upright ? ExifTag::kApply : ExifTag::kIgnore}));
  const auto posed = std::ranges::count_if(clips, [](auto& clip) { return clip.poses.defined(); });
  context_.journal.Say(absl::StrFormat("%d clips, %d of them with poses", clips.size(), posed));
  const auto turning = std::ranges::find_if(clips, TurnsWildly);
  if (turning != clips.end() && !context_.allow.odd_data()) {
    return BadInput(
        "%s mostly turns by over a radian from frame to frame; give its yaw in radians, or add "
        "allow.odd_data=true if it is",
        turning->name);
  }
  SplitClips split = Split(sources, clips, config_.input(), context_.journal);
  context_.journal.Say(absl::StrFormat("%d clips for training and %d for validation",
                                       split.training.size(), split.validation.size()));
  TM_RETURN_IF_ERROR(
      CheckSplitsAreApart(split, context_.allow.overlapping_splits(), context_.journal));
  return split;
}

absl::StatusOr<std::unique_ptr<Dataset>> VideoWorkload::Checked(std::string_view split,
                                                                Windows windows) const {
  const int frames = config_.model().context_frames() + config_.input().margin();
  const std::vector<std::string> short_ones = windows.ShortClips();
  if (windows.size() == 0 && short_ones.empty()) {
    return BadInput(
        "no clip is left for %s; see the data's split lists or folders, and input.split", split);
  }
  if (windows.size() == 0) {
    return BadInput(
        "%s gets %d clips, and none has the %d frames of a window; add longer clips, lower "
        "input.margin from %d, or see input.split and input.validation_share",
        split, short_ones.size(), frames, config_.input().margin());
  }
  if (!short_ones.empty()) {
    context_.journal.Say(
        absl::StrFormat("note: %d clips for %s are too short for a window of %d frames, such as "
                        "%s; see input.margin",
                        short_ones.size(), split, frames, short_ones[0]));
  }
  return std::make_unique<Windows>(std::move(windows));
}

absl::Status ValidateConfig(const Config& whole) {
  const auto config = whole.Get<VideoConfig>();
  TM_RETURN_IF_ERROR(ValidateModel(config));
  return ValidateHorizons(config);
}

}  // namespace

WorkloadDefinition Definition() {
  return {.name = "video",
          .config = VideoConfig::descriptor(),
          .presets =
              {
#include "workloads/video/presets.inc"
              },
          .metrics = {"val_loss", "val_loss_ratio", "psnr"},
          .validate = ValidateConfig,
          .create = CreateWorkload<VideoWorkload>,
          .records = {{"val_loss", Better::kLower}},
          .headline = {"val_loss", "val_loss_ratio", "psnr", "psnr_repeat_last"},
          .weights_entry = "ema",

          .miniature = [](const Config& config, int /*ranks*/) {
            return Miniature{.depth_key = "model.depth",
                             .depth = config.Get<VideoConfig>().model().depth()};
          }};
}

}  // namespace trainmark::video
