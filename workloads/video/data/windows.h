// A window is the frames of a context, within a clip. It is one sample, and has goals to predict.
//
// With W windows of G goals, and frames of [C, side, side] in the model's space, a batch holds:
//   context [W, context frames, ...]   has_actions [W]
//   goals, noise [W, G, ...]           timesteps, offsets [W, G]   actions [W, G, 3]
// For validation G is 1, and with F as the number of shown offsets it also holds:
//   ahead [W]: how many frames follow the context in its clip
//   shown [W, F, size, size, 3] uint8: the frames at those offsets, or else the clip's last
//   poses [W, last shown offset + 1, 3]: from the end of the context on, in the same way
//   other_poses: those of a window drawn at random

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_WINDOWS_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_WINDOWS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/data/dataset.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"

namespace trainmark::video {

class Windows final : public Dataset {
 public:
  // Offsets, timesteps and noise are drawn anew in each epoch.
  static Windows ForTraining(std::vector<Clip> clips, const VideoConfig& config, uint64_t seed);

  // They depend on the window's number alone. `shown_offsets` rise from 0.
  static Windows ForValidation(std::vector<Clip> clips, const VideoConfig& config,
                               std::vector<int64_t> shown_offsets);

  int64_t size() const override { return firsts_.back(); }
  std::string Fingerprint() const override;
  std::string ContentDigest() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

  // Whether any window has so many frames after its context.
  bool Reaches(int64_t offset) const;

  // The names of the clips that are too short for any window.
  std::vector<std::string> ShortClips() const;

 private:
  using Sample = std::map<std::string, torch::Tensor>;

  struct Window {
    const Clip& clip;
    int64_t last;  // The context's last frame.
  };

  Windows(std::vector<Clip> clips, VideoConfig config, RandomKey key,
          std::vector<int64_t> shown_offsets);

  bool validates() const { return !shown_offsets_.empty(); }
  int64_t stride() const { return validates() ? config_.input().validation_stride() : 1; }
  Window At(int64_t sample) const;
  absl::StatusOr<Sample> LoadOne(int64_t epoch, int64_t sample) const;
  absl::StatusOr<torch::Tensor> Frames(const Clip& clip, const torch::Tensor& numbers,
                                       RandomStream& random) const;
  absl::Status AddShown(const Window& window, RandomStream& random, Sample& sample) const;

  std::vector<Clip> clips_;
  VideoConfig config_;
  RandomKey key_;
  std::vector<int64_t> shown_offsets_;
  std::vector<int64_t> firsts_;  // Each clip's first sample, and then their count.
};

// Rows of a clip's poses, or zeros if it has none. A number past its end stands for the last.
torch::Tensor PosesAt(const Clip& clip, const torch::Tensor& numbers);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_WINDOWS_H_
