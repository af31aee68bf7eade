#include "workloads/video/data/windows.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/noise.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/noise_schedule.h"

namespace trainmark::video {
namespace {

// Cycles through the midpoints of eight equal ranges of the 1,000 timesteps.
int64_t ValidationTimestep(int64_t sample) { return 62 + 125 * (sample % 8); }

}  // namespace

torch::Tensor PosesAt(const Clip& clip, const torch::Tensor& frame_indices) {
  if (!clip.poses.defined()) return torch::zeros({frame_indices.size(0), 3}, torch::kDouble);
  return clip.poses.index_select(0, frame_indices.clamp_max(clip.frames - 1));
}

WindowDataset WindowDataset::ForTraining(std::vector<Clip> clips, const VideoConfig& config,
                                         uint64_t seed) {
  return {std::move(clips), config, RandomKey(seed, "goals"), {}};
}

WindowDataset WindowDataset::ForValidation(std::vector<Clip> clips, const VideoConfig& config,
                                           std::vector<int64_t> shown_offsets) {
  return {std::move(clips), config, RandomKey(0, "validation goals"), std::move(shown_offsets)};
}

WindowDataset::WindowDataset(std::vector<Clip> clips, VideoConfig config, RandomKey key,
                             std::vector<int64_t> shown_offsets)
    : clips_(std::move(clips)),
      config_(std::move(config)),
      key_(key),
      shown_offsets_(std::move(shown_offsets)),
      first_samples_(clips_.size() + 1) {
  const int64_t span = config_.model().context_frames() + config_.input().margin();
  for (size_t i = 0; i < clips_.size(); ++i) {
    const int64_t places = std::max<int64_t>(clips_[i].frames - span + 1, 0);
    first_samples_[i + 1] = first_samples_[i] + DivideRoundingUp(places, stride());
  }
}

std::string WindowDataset::Fingerprint() const {
  Sha256 digest;
  for (const Clip& clip : clips_) {
    digest.Add(absl::StrCat(clip.identity, " ", clip.frames, "\n"));
    if (clip.poses.defined()) digest.Add(ToRaw(clip.poses).bytes);
  }
  return digest.Finish();
}

std::string WindowDataset::ContentDigest() const {
  Sha256 digest;
  for (const Clip& clip : clips_) digest.Add(clip.content_digest).Add("\n");
  return digest.Finish();
}

bool WindowDataset::Reaches(int64_t offset) const {
  const int64_t frames = config_.model().context_frames() + offset;
  return std::ranges::any_of(clips_, [&](const Clip& clip) { return clip.frames >= frames; });
}

std::vector<std::string> WindowDataset::ShortClips() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < clips_.size(); ++i) {
    if (first_samples_[i] == first_samples_[i + 1]) names.push_back(clips_[i].name);
  }
  return names;
}

WindowDataset::Window WindowDataset::At(int64_t sample) const {
  const size_t i = std::ranges::upper_bound(first_samples_, sample) - first_samples_.begin() - 1;
  return {clips_[i],
          (sample - first_samples_[i]) * stride() + config_.model().context_frames() - 1};
}

absl::StatusOr<Batch> WindowDataset::Load(const BatchIds& ids) const {
  std::map<std::string, std::vector<torch::Tensor>> rows;
  for (const int64_t id : ids.samples) {
    TM_ASSIGN_OR_RETURN(const Sample sample, LoadOne(ids.epoch, id));
    for (const auto& [name, tensor] : sample) rows[name].push_back(tensor);
  }
  Batch batch = {.ids = torch::tensor(ids.samples, torch::kLong)};
  for (const auto& [name, tensors] : rows) batch.tensors[name] = torch::stack(tensors);
  return batch;
}

absl::StatusOr<WindowDataset::Sample> WindowDataset::LoadOne(int64_t epoch, int64_t id) const {
  const InputConfig& input = config_.input();
  const Window window = At(id);
  const int64_t context_frames = config_.model().context_frames();
  const int64_t min_offset = std::max<int64_t>(input.min_offset(), -window.last);
  const int64_t max_offset =
      std::min<int64_t>(input.max_offset(), window.clip.frames - 1 - window.last);
  RandomStream random(key_, epoch, id);
  std::vector<int64_t> offsets(is_validation() ? 1 : input.goals());
  std::vector<int64_t> timesteps(offsets.size());
  for (size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = min_offset + random.Below(max_offset - min_offset + 1);
    timesteps[i] = is_validation() ? ValidationTimestep(id) : random.Below(kTimesteps);
  }
  const torch::Tensor frame_indices =
      window.last + torch::cat({torch::arange(1 - context_frames, 1), torch::tensor(offsets)});
  TM_ASSIGN_OR_RETURN(torch::Tensor frames, Frames(window.clip, frame_indices, random));
  torch::Tensor poses = PosesAt(window.clip, frame_indices);
  if (input.mirror() && !is_validation() && random.Chance(0.5)) {
    frames = frames.flip(3);
    poses.slice(1, 1).neg_();
  }
  const torch::Tensor goals = frames.slice(0, context_frames);
  Sample sample = {
      {"context", frames.slice(0, 0, context_frames)},
      {"has_actions", torch::full({}, window.clip.poses.defined(), torch::kFloat)},
      {"goals", goals},
      {"noise", RandomNormals(random, goals.sizes())},
      {"timesteps", torch::tensor(timesteps)},
      {"offsets", torch::tensor(offsets).to(torch::kFloat)},
      {"actions", ActionBetween(poses[context_frames - 1], poses.slice(0, context_frames))}};
  if (config_.model().motion()) sample["robots"] = torch::full({}, window.clip.robot, torch::kLong);
  if (is_validation()) TM_RETURN_IF_ERROR(AddShown(window, random, sample));
  return sample;
}

absl::StatusOr<torch::Tensor> WindowDataset::Frames(const Clip& clip,
                                                    const torch::Tensor& frame_indices,
                                                    RandomStream& random) const {
  TM_ASSIGN_OR_RETURN(const torch::Tensor frames,
                      (clip.latents ? clip.latents : clip.pixels)(frame_indices));
  if (!clip.latents) return ScalePixels(frames);
  const auto halves = frames.chunk(2, 1);
  return is_validation() ? halves[0]
                         : halves[0] + halves[1] * RandomNormals(random, halves[1].sizes());
}

absl::Status WindowDataset::AddShown(const Window& window, RandomStream& random,
                                     Sample& sample) const {
  const int64_t end = window.clip.frames - 1;

  sample["ahead"] = torch::full({}, end - window.last, torch::kLong);
  TM_ASSIGN_OR_RETURN(
      sample["shown"],
      window.clip.pixels((window.last + torch::tensor(shown_offsets_)).clamp_max(end)));
  const torch::Tensor steps = torch::arange(shown_offsets_.back() + 1);
  sample["poses"] = PosesAt(window.clip, window.last + steps);
  const Window other = At(random.Below(size()));
  sample["other_poses"] = PosesAt(other.clip, other.last + steps);
  return absl::OkStatus();
}

}  // namespace trainmark::video
