#include "workloads/video/eval/sample_quality.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "common/metrics/merge.h"
#include "workloads/video/data/windows.h"
#include "workloads/video/eval/psnr.h"

namespace trainmark::video {
namespace {

constexpr char kShuffled[] = "psnr_shuffled_actions";
constexpr char kHadActions[] = "acted";  // This meter only records whether any window had actions.

// Returns the indices of the windows that have at least `offset` frames after their context.
torch::Tensor WindowsReaching(const torch::Tensor& ahead, int64_t offset) {
  return (ahead >= offset).nonzero().flatten().cpu();
}

}  // namespace

RolloutState InitialRolloutState(const Batch& batch) {
  return {batch["context"], batch["has_actions"], RobotsOf(batch), batch["poses"].cpu(),
          batch.ids.cpu()};
}

void SampleQuality::Add(const Batch& batch) {
  for (const int64_t offset : plan_.shown_offsets) {
    windows_[offset] += WindowsReaching(batch["ahead"], offset).numel();
    if (offset == plan_.one_second || plan_.horizons.contains(offset)) AddJumps(batch, offset);
  }
  AddRollouts(batch);
}

torch::Tensor SampleQuality::Truth(const Batch& batch, const torch::Tensor& rows,
                                   int64_t offset) const {
  const torch::Tensor frames = batch["shown"].select(1, plan_.IndexOf(offset));
  return frames.index_select(0, rows.to(frames.device()));
}

void SampleQuality::AddJumps(const Batch& batch, int64_t offset) {
  const torch::Tensor rows = WindowsReaching(batch["ahead"], offset);
  if (rows.numel() == 0) return;
  RolloutState state = InitialRolloutState(batch).Select(rows);
  const torch::Tensor frames = forecaster_.Jump(state, offset);
  const torch::Tensor truth = Truth(batch, rows, offset);
  const torch::Tensor last = Truth(batch, rows, 0);
  const torch::Tensor blurred = Blurred(last);
  if (const auto horizon = plan_.horizons.find(offset); horizon != plan_.horizons.end()) {
    AddPsnr("psnr_" + horizon->second, frames, truth);
    AddPsnr("psnr_repeat_last_" + horizon->second, last, truth);
    AddPsnr("psnr_blurred_last_" + horizon->second, blurred, truth);
    AddFeatures("fid_" + horizon->second, plan_.image_network, frames);
    AddFeatures(horizon->second, plan_.image_network, truth);
  }
  if (offset != plan_.one_second) return;
  AddPsnr("psnr", frames, truth);
  AddPsnr("psnr_repeat_last", last, truth);
  AddPsnr("psnr_blurred_last", blurred, truth);
  state.poses = batch["other_poses"].cpu().index_select(0, rows);
  const bool acts = state.has_actions.any().item<bool>();
  AddPsnr(kShuffled, acts ? forecaster_.Jump(state, offset) : frames, truth);
  if (acts) psnr_[kHadActions].Add(1);
}

void SampleQuality::AddRollouts(const Batch& batch) {
  RolloutState state = InitialRolloutState(batch);
  torch::Tensor rows = torch::arange(batch.size());
  const torch::Tensor ahead = batch["ahead"].cpu();
  torch::Tensor video = batch["shown"].slice(1, 0, 0);
  for (const int64_t offset : plan_.shown_offsets) {
    const bool in_video = offset <= plan_.video_end && offset % plan_.rollout_step == 0;
    if (offset == 0 || (!in_video && !plan_.horizons.contains(offset))) continue;
    const torch::Tensor kept = WindowsReaching(ahead.index_select(0, rows), offset);
    if (kept.numel() == 0) return;
    rows = rows.index_select(0, kept);
    state = state.Select(kept);
    video = video.index_select(0, kept.to(video.device()));
    torch::Tensor frames;
    while (state.offset < offset) frames = forecaster_.Advance(state, plan_.rollout_step);
    if (const auto horizon = plan_.horizons.find(offset); horizon != plan_.horizons.end()) {
      AddPsnr("psnr_rollout_" + horizon->second, frames, Truth(batch, rows, offset));
      AddFeatures("fid_rollout_" + horizon->second, plan_.image_network, frames);
    }
    if (in_video) video = torch::cat({video, frames.unsqueeze(1)}, 1);
    if (offset != plan_.video_end) continue;
    std::vector<torch::Tensor> truth(video.size(1));
    for (int64_t i = 0; i < video.size(1); ++i) {
      truth[i] = Truth(batch, rows, (i + 1) * plan_.rollout_step);
    }
    AddFeatures("fvd", plan_.video_network, video);
    AddFeatures("videos", plan_.video_network, torch::stack(truth, 1));
  }
}

void SampleQuality::AddPsnr(const std::string& metric, const torch::Tensor& frames,
                            const torch::Tensor& truth) {
  psnr_[metric].Add(Psnr(frames, truth).mean().item<double>(), frames.size(0));
}

void SampleQuality::AddFeatures(const std::string& set,
                                const std::optional<FeatureNetwork>& network,
                                const torch::Tensor& frames) {
  if (network) MomentsOf(set, *network).Add(network->features(frames));
}

FeatureMoments& SampleQuality::MomentsOf(const std::string& set, const FeatureNetwork& network) {
  return moments_.try_emplace(set, network.width).first->second;
}

Metrics SampleQuality::Finish() {
  for (const int64_t offset : plan_.shown_offsets) {
    const torch::Tensor count = torch::full(1, windows_[offset], torch::kLong);
    communicator_.Sum(count);
    windows_[offset] = count.item<int64_t>();
  }
  Metrics metrics = GlobalMeans(MergeOverRanks(psnr_, communicator_));
  if (metrics.erase(kHadActions) == 0) metrics.erase(kShuffled);
  metrics.insert({{"psnr", NAN}, {"psnr_repeat_last", NAN}, {"psnr_blurred_last", NAN}});
  for (const auto& [offset, name] : plan_.horizons) {
    metrics["windows_" + name] = windows_[offset];
    journal_.Say(
        windows_[offset] == 0
            ? absl::StrFormat("%4s ahead  no data", name)
            : absl::StrFormat("%4s ahead  PSNR %.2f by a jump, %.2f by rollout, %.2f by "
                              "repeating the last frame, %.2f by blurring it  (%d windows)",
                              name, metrics["psnr_" + name], metrics["psnr_rollout_" + name],
                              metrics["psnr_repeat_last_" + name],
                              metrics["psnr_blurred_last_" + name], windows_[offset]));
    if (!plan_.image_network || windows_[offset] < 2) continue;
    ScheduleDistance({"fid_" + name, name}, *plan_.image_network);
    ScheduleDistance({"fid_rollout_" + name, name}, *plan_.image_network);
  }
  if (plan_.video_network) {
    metrics["windows_fvd"] = windows_[plan_.video_end];
    if (windows_[plan_.video_end] > 1) {
      ScheduleDistance({"fvd", "videos"}, *plan_.video_network);
    } else {
      journal_.Say("fvd  no data");
    }
  }
  std::set<std::string> compared;
  for (const auto& [metric, truth] : distances_) compared.insert({metric, truth});
  for (const std::string& set : compared) moments_.at(set).Merge(communicator_);
  return metrics;
}

// Also creates empty moments if no window on this rank reached the horizon, because every rank must
// take part in the merge.
void SampleQuality::ScheduleDistance(const Distance& distance, const FeatureNetwork& network) {
  MomentsOf(distance.metric, network);
  MomentsOf(distance.truth, network);
  distances_.push_back(distance);
}

DeferredMetrics SampleQuality::DeferMetrics() const {
  if (distances_.empty()) return nullptr;
  return [distances = distances_, moments = moments_,
          &journal = journal_](const std::stop_token& stop) -> absl::StatusOr<Metrics> {
    Metrics metrics;
    for (const auto& [metric, truth] : distances) {
      if (stop.stop_requested()) break;
      if (!(moments.at(metric).Mean() + moments.at(truth).Mean()).isfinite().all().item<bool>()) {
        return absl::OutOfRangeError(metric + ": the feature network's output is not finite");
      }
      metrics[metric] = FrechetDistance(moments.at(truth), moments.at(metric));
      journal.Say(absl::StrFormat("%s %.5g  (%d windows)", metric, metrics[metric],
                                  moments.at(truth).count()));
    }
    return metrics;
  };
}

}  // namespace trainmark::video
