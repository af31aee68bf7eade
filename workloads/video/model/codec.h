// Converts between RGB frames, [N, size, size, 3] uint8, and the model's space, [N, C, side, side].
// That space is either scaled pixels or a VAE's latents.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_CODEC_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_CODEC_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/logging/journal.h"
#include "torch/types.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/vae.h"

namespace trainmark::video {

// Converts RGB frames to the space of a model that works on pixels: [N, 3, size, size] in [-1, 1].
torch::Tensor ScalePixels(const torch::Tensor& pixels);

// All inputs and outputs are on the device.
class Codec {
 public:
  // Loads the VAE, if the model works on latents.
  static absl::StatusOr<Codec> Open(const VideoConfig& config, torch::Device device,
                                    Journal& journal);

  // With a VAE, Encode returns the means of the latents, and draws no sample.
  torch::Tensor Encode(const torch::Tensor& pixels) const;
  torch::Tensor Decode(const torch::Tensor& frames) const;

  // Null if the model works on pixels.
  const Vae* vae() const { return vae_.get(); }
  // The digest of the VAE's weights, or empty if there is no VAE.
  const std::string& digest() const { return digest_; }

 private:
  std::shared_ptr<Vae> vae_;
  std::string digest_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_CODEC_H_
