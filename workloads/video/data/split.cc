#include "workloads/video/data/split.h"

#include <cmath>
#include <cstdint>
#include <set>
#include <string_view>

#include "absl/strings/str_format.h"
#include "common/data/overlap.h"

namespace trainmark::video {

SplitClips DivideClips(std::span<const Source> sources, std::span<const Clip> clips,
                       const InputConfig& input, Journal& journal) {
  constexpr size_t kEnoughClips = 8;
  const bool whole = input.split() == InputConfig::by_clip ||
                     (input.split() == InputConfig::auto_ && clips.size() >= kEnoughClips);
  const auto held_out = [&](int64_t count) -> int64_t {
    return std::llround(count * input.validation_share());
  };
  if (!sources.empty() && sources[0].role == Source::kUnassigned) {
    if (input.split() == InputConfig::all) return {{}, {clips.begin(), clips.end()}};
    journal.Say(absl::StrFormat(
        "the data names no splits, so validation takes %g%% of %s; see input.split",
        100 * input.validation_share(), whole ? "the clips" : "each clip, at its end"));
  }
  SplitClips split;
  for (size_t i = 0; i < clips.size(); ++i) {
    const Clip& clip = clips[i];
    if (sources[i].role != Source::kUnassigned) {
      (sources[i].role == Source::kTraining ? split.training : split.validation).push_back(clip);
    } else if (whole) {
      (held_out(i + 1) == held_out(i) ? split.training : split.validation).push_back(clip);
    } else {
      const int64_t cut = clip.frames - held_out(clip.frames);
      split.training.push_back(clip.Slice(0, cut));
      split.validation.push_back(clip.Slice(cut, clip.frames - cut));
    }
  }
  return split;
}

absl::Status CheckSplitsAreApart(const SplitClips& split, bool allowed, Journal& journal) {
  std::set<std::string_view> trained;
  for (const Clip& clip : split.training) trained.insert(clip.content_digest);
  int64_t shared = 0, total = 0;
  for (const Clip& clip : split.validation) {
    total += clip.frames;
    if (trained.contains(clip.content_digest)) shared += clip.frames;
  }
  return CheckOverlap(shared, total, "frames", allowed, journal);
}

}  // namespace trainmark::video
