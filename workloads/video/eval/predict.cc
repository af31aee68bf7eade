#include "workloads/video/eval/predict.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/train/run/output_folder.h"
#include "workloads/video/data/ffmpeg.h"
#include "workloads/video/data/prepare.h"
#include "workloads/video/data/sources.h"
#include "workloads/video/data/windows.h"
#include "workloads/video/eval/psnr.h"

namespace trainmark::video {
namespace {

// Both are [frames, size, size, 3], and start with the context.
struct Rollout {
  torch::Tensor predicted;
  torch::Tensor truth;
};

absl::StatusOr<Rollout> RollOut(const Clip& clip, const Forecaster& forecaster, const Codec& codec,
                                const VideoConfig& config, torch::Device device) {
  const int64_t context_frames = config.model().context_frames();
  const int64_t step = config.sampler().rollout_step();
  TM_ASSIGN_OR_RETURN(const torch::Tensor pixels, clip.pixels(torch::arange(clip.frames)));
  const torch::Tensor context = pixels.slice(0, 0, context_frames);
  RolloutState state = {
      .context = codec.Encode(context.to(device)).unsqueeze(0),
      .has_actions = torch::full(1, 1.0 * clip.poses.defined(), device),
      .robots = torch::full(1, clip.robot, torch::dtype(torch::kLong).device(device)),
      .poses = PosesAt(clip, torch::arange(context_frames - 1, clip.frames)).unsqueeze(0),
      .ids = torch::zeros(1, torch::kLong)};
  const torch::Tensor future = pixels.slice(0, context_frames - 1 + step, {}, step);
  std::vector<torch::Tensor> predicted(1 + future.size(0), context);
  for (size_t i = 1; i < predicted.size(); ++i) {
    predicted[i] = forecaster.Advance(state, step).cpu();
  }
  return Rollout{torch::cat(predicted), torch::cat({context, future})};
}

absl::Status Write(const Rollout& rollout, const VideoConfig& config, const Path& video) {
  const torch::Tensor both = torch::cat({rollout.predicted, rollout.truth}, 2);
  const Path raw = video.string() + ".rgb";
  TM_RETURN_IF_ERROR(CreateFolder(video.parent_path()));
  TM_RETURN_IF_ERROR(WriteFileAtomically(raw, ToRaw(both).bytes));
  const double rate = 1.0 * config.input().frames_per_second() / config.sampler().rollout_step();
  absl::Status status =
      EncodeVideo(raw, ImageSize(both.size(2), both.size(1)), rate, config.input(), video);
  status.Update(RemoveRecursively(raw));
  return status;
}

Json Describe(const Rollout& rollout, int64_t context_frames) {
  const torch::Tensor truth = rollout.truth.slice(0, context_frames);
  return {
      {"frames", truth.size(0)},
      {"psnr", Psnr(rollout.predicted.slice(0, context_frames), truth).mean().item<double>()},
      {"psnr_repeat_last", Psnr(rollout.truth[context_frames - 1], truth).mean().item<double>()},
      {"psnr_blurred_last",
       Psnr(Blurred(rollout.truth.narrow(0, context_frames - 1, 1)), truth).mean().item<double>()}};
}

}  // namespace

absl::Status PredictClips(const Forecaster& forecaster, const Codec& codec,
                          const VideoConfig& config, const WorkloadContext& context,
                          absl::FunctionRef<absl::Status(const Json&)> emit) {
  TM_ASSIGN_OR_RETURN(const std::vector<Source> sources,
                      FindSources(context.data, context.journal));
  // Only the contexts are encoded, so the cache needs no latents.
  TM_ASSIGN_OR_RETURN(
      const std::vector<Clip> clips,
      Prepare(sources, {config, Codec(), context.device, context.data, context.data_cache(), {}}));
  const int rate = config.input().frames_per_second();
  const int64_t first = std::llround(config.predict().start_seconds() * rate);
  const int64_t context_frames = config.model().context_frames();
  const int64_t min_frames = context_frames + config.sampler().rollout_step();
  const int64_t max_frames = std::max<int64_t>(
      min_frames, context_frames + std::llround(config.predict().seconds() * rate));
  if (std::ranges::max(clips, {}, &Clip::frames).frames < first + min_frames) {
    return BadInput("%s has no clip of %d frames, which a prediction from %g s on needs",
                    context.data.string(), first + min_frames, config.predict().start_seconds());
  }
  TM_ASSIGN_OR_RETURN(const Path folder, ClaimOutputFolder(context, "videos"));
  for (size_t i = 0; i < clips.size(); ++i) {
    const int64_t frames = std::min(clips[i].frames - first, max_frames);
    if (frames < min_frames) {
      context.journal.Say(absl::StrCat("note: ", clips[i].name, " is too short for a prediction"));
      continue;
    }
    TM_ASSIGN_OR_RETURN(const Rollout rollout, RollOut(clips[i].Slice(first, frames), forecaster,
                                                       codec, config, context.device));
    // The source's extension is kept, so that a.mp4 and a.mov do not write the same file.
    const Path video = folder / absl::StrCat(clips[i].name, ".",
                                             PredictConfig::Format_Name(config.predict().format()));
    TM_RETURN_IF_ERROR(Write(rollout, config, video));
    Json record = {{"file", sources[i].path.string()}, {"video", video.string()}};
    record.update(Describe(rollout, context_frames));
    TM_RETURN_IF_ERROR(emit(record));
  }
  context.journal.Say(absl::StrCat("videos are in ", folder.string()));
  return absl::OkStatus();
}

}  // namespace trainmark::video
