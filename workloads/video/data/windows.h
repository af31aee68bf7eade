// The video workload's Dataset. A sample is a window: consecutive context frames from one clip. Its
// goals are the frames to predict, each at a random offset from the last context frame.
//
// With W windows of G goals, and frames of [C, side, side] in the model's space, a batch holds:
//   context [W, context frames, ...]   has_actions [W]
//   goals, noise [W, G, ...]           timesteps, offsets [W, G]   actions [W, G, 3]
//   robots [W], only with model.motion
// For validation G is 1, and with F as the number of `shown_offsets` a batch also holds:
//   ahead [W]: how many frames follow the context in its clip
//   shown [W, F, size, size, 3] uint8: the true frames at those offsets
//   poses [W, last shown offset + 1, 3]: the poses from the last context frame on
//   other_poses: the same for a random other window, for psnr_shuffled_actions
// Past the end of a clip, its last frame and pose are repeated.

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

class WindowDataset final : public Dataset {
 public:
  // Offsets, timesteps and noise are drawn anew in each epoch.
  static WindowDataset ForTraining(std::vector<Clip> clips, const VideoConfig& config,
                                   uint64_t seed);

  // Offsets, timesteps and noise depend only on the window's index. `shown_offsets` are the offsets
  // at which the metrics need true frames. They must start at 0 and increase.
  static WindowDataset ForValidation(std::vector<Clip> clips, const VideoConfig& config,
                                     std::vector<int64_t> shown_offsets);

  int64_t size() const override { return first_samples_.back(); }
  std::string Fingerprint() const override;
  std::string ContentDigest() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

  // Whether any window has at least `offset` frames after its context.
  bool Reaches(int64_t offset) const;

  // The names of the clips that are too short for any window.
  std::vector<std::string> ShortClips() const;

 private:
  using Sample = std::map<std::string, torch::Tensor>;

  struct Window {
    const Clip& clip;
    int64_t last;  // The context's last frame.
  };

  WindowDataset(std::vector<Clip> clips, VideoConfig config, RandomKey key,
                std::vector<int64_t> shown_offsets);

  bool is_validation() const { return !shown_offsets_.empty(); }
  int64_t stride() const { return is_validation() ? config_.input().validation_stride() : 1; }
  Window At(int64_t sample) const;
  absl::StatusOr<Sample> LoadOne(int64_t epoch, int64_t sample) const;
  absl::StatusOr<torch::Tensor> Frames(const Clip& clip, const torch::Tensor& frame_indices,
                                       RandomStream& random) const;
  absl::Status AddShown(const Window& window, RandomStream& random, Sample& sample) const;

  std::vector<Clip> clips_;
  VideoConfig config_;
  RandomKey key_;
  std::vector<int64_t> shown_offsets_;
  // The index of each clip's first sample, followed by the total number of samples.
  std::vector<int64_t> first_samples_;
};

// Returns the "robots" of a batch, or an undefined tensor if it has none.
inline torch::Tensor RobotsOf(const Batch& batch) {
  return batch.tensors.contains("robots") ? batch["robots"] : torch::Tensor();
}

// Returns the clip's poses at `frame_indices`, [N, 3] float64, or zeros if the clip has no poses.
// An index past the end selects the last pose.
torch::Tensor PosesAt(const Clip& clip, const torch::Tensor& frame_indices);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_WINDOWS_H_
