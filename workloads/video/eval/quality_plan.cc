#include "workloads/video/eval/quality_plan.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::video {
namespace {

absl::StatusOr<FeatureNetwork> Load(std::string_view key, const Path& file, c10::IntArrayRef shape,
                                    torch::Device device, Journal& journal) {
  absl::StatusOr<FeatureNetwork> network =
      LoadFeatureNetwork(file, torch::zeros(shape, torch::dtype(torch::kByte).device(device)));
  TM_RETURN_IF_ERROR(At(key, network.status()));
  journal.Say(absl::StrFormat("%s has %d features, and the SHA-256 %s", key, network->width,
                              network->digest));
  return network;
}

}  // namespace

absl::Status ValidateHorizons(const VideoConfig& config) {
  const int rate = config.input().frames_per_second();
  const int step = config.sampler().rollout_step();
  for (const double seconds : config.quality().horizons()) {
    const double steps = seconds * rate / step;
    if (steps > 0.5 && std::abs(steps - std::round(steps)) < 1e-6) continue;
    return BadInput(
        "quality.horizons: %g s is no whole number of rollout steps, which take %d frames at %d a "
        "second",
        seconds, step, rate);
  }
  return absl::OkStatus();
}

absl::StatusOr<QualityPlan> QualityPlan::Create(const VideoConfig& config, torch::Device device,
                                                Journal& journal) {
  const QualityConfig& quality = config.quality();
  const int64_t size = config.input().size();
  QualityPlan plan = {.one_second = config.input().frames_per_second(),
                      .rollout_step = config.sampler().rollout_step()};
  std::set<int64_t> shown = {0, plan.one_second};
  for (const double seconds : quality.horizons()) {
    const int64_t offset = std::llround(seconds * plan.one_second);
    plan.horizons[offset] = absl::StrCat(seconds, "s");
    shown.insert(offset);
  }
  if (!quality.image_network().empty()) {
    TM_ASSIGN_OR_RETURN(plan.image_network, Load("quality.image_network", quality.image_network(),
                                                 {2, size, size, 3}, device, journal));
  }
  if (!quality.video_network().empty()) {
    TM_ASSIGN_OR_RETURN(plan.video_network,
                        Load("quality.video_network", quality.video_network(),
                             {2, quality.video_frames(), size, size, 3}, device, journal));
    for (int i = 0; i < quality.video_frames(); ++i) {
      shown.insert(plan.video_end += plan.rollout_step);
    }
  }
  plan.shown_offsets.assign(shown.begin(), shown.end());
  return plan;
}

int64_t QualityPlan::IndexOf(int64_t offset) const {
  return std::ranges::lower_bound(shown_offsets, offset) - shown_offsets.begin();
}

}  // namespace trainmark::video
