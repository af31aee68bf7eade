#include "workloads/video/quality/appraisal.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "common/metrics/merge.h"
#include "workloads/video/quality/psnr.h"

namespace trainmark::video {
namespace {

constexpr char kShuffled[] = "psnr_shuffled_actions";
constexpr char kActed[] = "acted";  // A meter that only tells whether any window had actions.

// The places of the windows that have so many frames after their context.
torch::Tensor Reaching(const torch::Tensor& ahead, int64_t offset) {
  return (ahead >= offset).nonzero().flatten().cpu();
}

}  // namespace

Outlook OutlookOf(const Batch& batch) {
  return {batch["context"], batch["has_actions"], batch["poses"].cpu(), batch.ids.cpu()};
}

void Appraisal::Add(const Batch& batch) {
  for (const int64_t offset : plan_.shown) {
    windows_[offset] += Reaching(batch["ahead"], offset).numel();
    if (offset == plan_.second || plan_.horizons.contains(offset)) AddJumps(batch, offset);
  }
  AddRollouts(batch);
}

torch::Tensor Appraisal::Truth(const Batch& batch, const torch::Tensor& rows,
                               int64_t offset) const {
  const torch::Tensor frames = batch["shown"].select(1, plan_.PlaceOf(offset));
  return frames.index_select(0, rows.to(frames.device()));
}

void Appraisal::AddJumps(const Batch& batch, int64_t offset) {
  const torch::Tensor rows = Reaching(batch["ahead"], offset);
  if (rows.numel() == 0) return;
  Outlook outlook = OutlookOf(batch).Select(rows);
  const torch::Tensor frames = forecaster_.Jump(outlook, offset);
  const torch::Tensor truth = Truth(batch, rows, offset);
  const torch::Tensor last = Truth(batch, rows, 0);
  if (const auto horizon = plan_.horizons.find(offset); horizon != plan_.horizons.end()) {
    AddPsnr("psnr_" + horizon->second, frames, truth);
    AddPsnr("psnr_repeat_last_" + horizon->second, last, truth);
    AddFeatures("fid_" + horizon->second, plan_.image_network, frames);
    AddFeatures(horizon->second, plan_.image_network, truth);
  }
  if (offset != plan_.second) return;
  AddPsnr("psnr", frames, truth);
  AddPsnr("psnr_repeat_last", last, truth);
  outlook.poses = batch["other_poses"].cpu().index_select(0, rows);
  const bool acts = outlook.has_actions.any().item<bool>();
  AddPsnr(kShuffled, acts ? forecaster_.Jump(outlook, offset) : frames, truth);
  if (acts) psnr_[kActed].Add(1);
}

void Appraisal::AddRollouts(const Batch& batch) {
  Outlook outlook = OutlookOf(batch);
  torch::Tensor rows = torch::arange(batch.size());
  const torch::Tensor ahead = batch["ahead"].cpu();
  torch::Tensor video = batch["shown"].slice(1, 0, 0);
  for (const int64_t offset : plan_.shown) {
    const bool filmed = offset <= plan_.video_end && offset % plan_.rollout_step == 0;
    if (offset == 0 || (!filmed && !plan_.horizons.contains(offset))) continue;
    const torch::Tensor kept = Reaching(ahead.index_select(0, rows), offset);
    if (kept.numel() == 0) return;
    rows = rows.index_select(0, kept);
    outlook = outlook.Select(kept);
    video = video.index_select(0, kept.to(video.device()));
    torch::Tensor frames;
    while (outlook.offset < offset) frames = forecaster_.Advance(outlook, plan_.rollout_step);
    if (const auto horizon = plan_.horizons.find(offset); horizon != plan_.horizons.end()) {
      AddPsnr("psnr_rollout_" + horizon->second, frames, Truth(batch, rows, offset));
      AddFeatures("fid_rollout_" + horizon->second, plan_.image_network, frames);
    }
    if (filmed) video = torch::cat({video, frames.unsqueeze(1)}, 1);
    if (offset != plan_.video_end) continue;
    std::vector<torch::Tensor> truth(video.size(1));
    for (int64_t i = 0; i < video.size(1); ++i) {
      truth[i] = Truth(batch, rows, (i + 1) * plan_.rollout_step);
    }
    AddFeatures("fvd", plan_.video_network, video);
    AddFeatures("videos", plan_.video_network, torch::stack(truth, 1));
  }
}

void Appraisal::AddPsnr(const std::string& metric, const torch::Tensor& frames,
                        const torch::Tensor& truth) {
  psnr_[metric].Add(Psnr(frames, truth).mean().item<double>(), frames.size(0));
}

void Appraisal::AddFeatures(const std::string& set, const std::optional<FeatureNetwork>& network,
                            const torch::Tensor& frames) {
  if (network) MomentsOf(set, *network).Add(network->features(frames));
}

FeatureMoments& Appraisal::MomentsOf(const std::string& set, const FeatureNetwork& network) {
  return moments_.try_emplace(set, network.width).first->second;
}

Metrics Appraisal::Finish() {
  for (const int64_t offset : plan_.shown) {
    const torch::Tensor count = torch::full(1, windows_[offset], torch::kLong);
    communicator_.Sum(count);
    windows_[offset] = count.item<int64_t>();
  }
  Metrics metrics = GlobalMeans(MergeOverRanks(psnr_, communicator_));
  if (metrics.erase(kActed) == 0) metrics.erase(kShuffled);
  metrics.insert({{"psnr", NAN}, {"psnr_repeat_last", NAN}});
  for (const auto& [offset, name] : plan_.horizons) {
    metrics["windows_" + name] = windows_[offset];
    journal_.Say(windows_[offset] == 0
                     ? absl::StrFormat("%4s ahead  no data", name)
                     : absl::StrFormat("%4s ahead  PSNR %.2f by a jump, %.2f by rollout, %.2f by "
                                       "repeating the last frame  (%d windows)",
                                       name, metrics["psnr_" + name],
                                       metrics["psnr_rollout_" + name],
                                       metrics["psnr_repeat_last_" + name], windows_[offset]));
    if (!plan_.image_network || windows_[offset] < 2) continue;
    Compare({"fid_" + name, name}, *plan_.image_network);
    Compare({"fid_rollout_" + name, name}, *plan_.image_network);
  }
  if (plan_.video_network) {
    metrics["windows_fvd"] = windows_[plan_.video_end];
    if (windows_[plan_.video_end] > 1) {
      Compare({"fvd", "videos"}, *plan_.video_network);
    } else {
      journal_.Say("fvd  no data");
    }
  }
  std::set<std::string> compared;
  for (const auto& [metric, truth] : distances_) compared.insert({metric, truth});
  for (const std::string& set : compared) moments_.at(set).Merge(communicator_);
  return metrics;
}

// A rank may have had no window that reaches so far.
void Appraisal::Compare(const Distance& distance, const FeatureNetwork& network) {
  MomentsOf(distance.metric, network);
  MomentsOf(distance.truth, network);
  distances_.push_back(distance);
}

Scoring Appraisal::SlowScoring() const {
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
