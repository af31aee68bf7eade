#include "workloads/video/workload.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/orientation.h"
#include "common/train/definition.h"
#include "common/train/run/run.pb.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/generated.h"
#include "workloads/video/data/named_splits.h"
#include "workloads/video/data/prepare.h"
#include "workloads/video/data/sources.h"
#include "workloads/video/data/split.h"
#include "workloads/video/data/windows.h"
#include "workloads/video/eval/evaluator.h"
#include "workloads/video/eval/predict.h"
#include "workloads/video/eval/quality_plan.h"
#include "workloads/video/mlperf.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/diffusion.h"
#include "workloads/video/model/forecaster.h"
#include "workloads/video/model/motion.h"
#include "workloads/video/model/optimizer.h"
#include "workloads/video/model/shape.h"
#include "workloads/video/model/transformer.h"

namespace trainmark::video {
namespace {

bool YawLooksLikeDegrees(const Clip& clip) {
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
    // A sharded average is gathered only while it is evaluated.
    WeightLayout layout = context_.weight_layout;
    if (layout.mode != Sharding::none) layout.mode = Sharding::full;
    layout.has_gradients = false;
    average_ = std::make_unique<Transformer>(config_, context_.device, layout);
    if (context_.config.Get<RunConfig>().run().weights().empty())
      average_->Initialize(context_.seed);
    return absl::OkStatus();
  }

  torch::nn::Module& model() override { return *average_; }

  void AddWeights(State& state) override { state.Add(average_->weights().Parameters()); }

  ShardedWeights* sharded_weights() const override {
    return trained_ ? &trained_->weights() : nullptr;
  }

  absl::StatusOr<Data> OpenData(Splits splits) override;

  std::unique_ptr<Dataset> GenerateData() const override {
    return std::make_unique<WindowDataset>(
        WindowDataset::ForTraining(GenerateNoise(config_), config_, 0));
  }

  Optimizers CreateOptimizers() override {
    trained_ = std::make_unique<Transformer>(config_, context_.device, context_.weight_layout);
    return OneOptimizer<AveragingAdamW>(config_.optimizer(), *trained_, *average_);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    const Conditions conditions = ConditionsOf(*trained_, batch);
    const DenoisingErrors errors = ErrorsOf(*trained_, conditions, batch);
    Losses losses = {{"mse", errors.squared.mean()}};
    if (conditions.moved.defined()) {
      const torch::Tensor goals = batch["goals"].flatten(0, 1);
      losses["motion"] = MotionLoss(conditions, goals);
      losses["deviation"] = DeviationLoss(conditions, goals);
    }
    if (errors.variational_bound.defined()) losses["vb"] = errors.variational_bound.mean();
    return losses;
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override;

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(codec_, Codec::Open(config_, context_.device, context_.journal));
    return PredictClips({*average_, diffusion_, codec_, context_.seed}, codec_, config_, context_,
                        emit);
  }

 private:
  static Conditions ConditionsOf(const Transformer& network, const Batch& batch) {
    Conditions conditions = {batch["context"], batch["has_actions"], batch["offsets"].flatten(0, 1),
                             batch["actions"].flatten(0, 1), RobotsOf(batch)};
    network.AddMotion(conditions);
    return conditions;
  }

  DenoisingErrors ErrorsOf(const Transformer& network, const Conditions& conditions,
                           const Batch& batch) const {
    const auto of_goals = [&](const char* name) { return batch[name].flatten(0, 1); };
    const auto denoise = [&](const torch::Tensor& noisy, const torch::Tensor& timesteps) {
      return network.Forward(noisy, timesteps, conditions);
    };
    return diffusion_.Errors(denoise, conditions.BaseFrames(), of_goals("goals"), of_goals("noise"),
                             of_goals("timesteps"));
  }

  absl::StatusOr<SplitClips> GenerateClips() const;
  absl::StatusOr<SplitClips> PrepareClips(Splits splits);
  absl::StatusOr<std::unique_ptr<Dataset>> ToCheckedDataset(std::string_view split,
                                                            WindowDataset windows) const;

  const WorkloadContext context_;
  const VideoConfig config_;
  const bool targets_psnr_;
  const Diffusion diffusion_;
  // The moving average of trained_, which is what is evaluated.
  std::unique_ptr<Transformer> average_;
  std::unique_ptr<Transformer> trained_;  // Null unless training.
  Codec codec_;
  std::optional<QualityPlan> plan_;  // Set when validation data is opened.
};

std::unique_ptr<Evaluator> VideoWorkload::CreateEvaluator() {
  std::optional<VideoEvaluator::Sampling> sampling;
  if (plan_) sampling.emplace(*plan_, Forecaster(*average_, diffusion_, codec_, 0));
  // The ranks sample unequal numbers of frames, so each needs all weights while the evaluator
  // lives.
  const auto errors = [this, gathered = average_->weights().GatherAll()](const Batch& batch) {
    const torch::Tensor target =
        diffusion_.Target(batch["context"].slice(1, -1), batch["goals"], batch["noise"]);
    return torch::stack({ErrorsOf(*average_, ConditionsOf(*average_, batch), batch).squared,
                         target.square().mean({2, 3, 4}).flatten()});
  };
  auto evaluator = std::make_unique<VideoEvaluator>(errors, sampling, context_);
  // A target for psnr needs the slow metrics at every evaluation.
  if (targets_psnr_) evaluator->IncludeFinalMetrics();
  return evaluator;
}

absl::StatusOr<Data> VideoWorkload::OpenData(Splits splits) {
  if (splits != Splits::kTraining) {
    TM_ASSIGN_OR_RETURN(plan_, QualityPlan::Create(config_, context_.device, context_.journal));
  }
  TM_ASSIGN_OR_RETURN(SplitClips clips,
                      context_.data.empty() ? GenerateClips() : PrepareClips(splits));
  Data data;
  if (splits != Splits::kValidation) {
    TM_ASSIGN_OR_RETURN(data.training, ToCheckedDataset("training", WindowDataset::ForTraining(
                                                                        std::move(clips.training),
                                                                        config_, context_.seed)));
  }
  if (!plan_) return data;
  WindowDataset windows =
      WindowDataset::ForValidation(std::move(clips.validation), config_, plan_->shown_offsets);
  if (targets_psnr_ && !windows.Reaches(plan_->one_second)) {
    return BadInput("the target is for psnr, and no validation window reaches 1 s ahead");
  }
  TM_ASSIGN_OR_RETURN(data.validation, ToCheckedDataset("validation", std::move(windows)));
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
      AssignSplits(context_.data, config_.input().published_layout(), sources, context_.journal));
  std::erase_if(sources, [&](const Source& source) {
    return (splits == Splits::kValidation && source.role == Source::kTraining) ||
           (splits == Splits::kTraining && source.role == Source::kValidation);
  });
  TM_ASSIGN_OR_RETURN(codec_, Codec::Open(config_, context_.device, context_.journal));
  const bool upright = context_.config.Get<RunConfig>().exif_orientation();
  TM_ASSIGN_OR_RETURN(const std::vector<Clip> clips,
                      Prepare(sources, {config_, codec_, context_.device, context_.data,
                                        context_.data_cache(), context_.communicator.shard(),
                                        upright ? ExifTag::kApply : ExifTag::kIgnore}));
  const auto posed = std::ranges::count_if(clips, [](auto& clip) { return clip.poses.defined(); });
  context_.journal.Say(absl::StrFormat("%d clips, %d of them with poses", clips.size(), posed));
  const auto turning = std::ranges::find_if(clips, YawLooksLikeDegrees);
  if (turning != clips.end() && !context_.allow.odd_data()) {
    return BadInput(
        "%s mostly turns by over a radian from frame to frame; give its yaw in radians, or add "
        "allow.odd_data=true if it is",
        turning->name);
  }
  SplitClips split = DivideClips(sources, clips, config_.input(), context_.journal);
  context_.journal.Say(absl::StrFormat("%d clips for training and %d for validation",
                                       split.training.size(), split.validation.size()));
  TM_RETURN_IF_ERROR(
      CheckSplitsAreApart(split, context_.allow.overlapping_splits(), context_.journal));
  return split;
}

absl::StatusOr<std::unique_ptr<Dataset>> VideoWorkload::ToCheckedDataset(
    std::string_view split, WindowDataset windows) const {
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
  return std::make_unique<WindowDataset>(std::move(windows));
}

double FlopsPerSample(const Config& whole) {
  const auto config = whole.Get<VideoConfig>();
  // A multiply-add is 2 FLOPs, and backward has two matrix products for each one in forward.
  return 3 * 2 * MultiplyAdds(config) * config.input().goals();
}

ScaledDownModel WithFewBlocks(const Config& config, int /*ranks*/) {
  return {.depth_key = "model.depth", .depth = config.Get<VideoConfig>().model().depth()};
}

absl::Status ValidateConfig(const Config& whole) {
  const auto config = whole.Get<VideoConfig>();
  TM_RETURN_IF_ERROR(ValidateModel(config));
  return ValidateHorizons(config);
}

}  // namespace

WorkloadDefinition Definition() {
  return {
      .name = "video",
      .config = VideoConfig::descriptor(),
      .presets =
          {
#include "workloads/video/presets.inc"
          },
      .metrics = {"val_loss", "val_loss_ratio", "psnr"},
      .validate = ValidateConfig,
      .create = CreateWorkload<VideoWorkload>,
      .reporting = {.headline = {"val_loss", "val_loss_ratio", "psnr", "psnr_repeat_last",
                                 "psnr_blurred_last"},
                    .best = {{"val_loss", Better::kLower}}},
      .mlperf = Mlperf(),
      .measurement = {.acceptance = {.preset = "cdit_b", .samples_per_rank = 16},
                      .flops_per_sample = FlopsPerSample,
                      .scale_down = WithFewBlocks},
      .weights_entry = "ema",
      .model_size = [](const Config& config,
                       const PassShape& pass) { return SizeOf(config.Get<VideoConfig>(), pass); },
      .saves_memory = "model.recompute=true",
      .trains_in_fp8 = true};
}

}  // namespace trainmark::video
