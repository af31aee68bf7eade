// Between frames as people see them, [N, size, size, 3] uint8, and the model's space.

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

// The model's space for pixels: [N, 3, size, size] in [-1, 1].
torch::Tensor ScalePixels(const torch::Tensor& pixels);

// Tensors are on the device.
class Codec {
 public:
  // Loads the VAE, if the model works on latents.
  static absl::StatusOr<Codec> Open(const VideoConfig& config, torch::Device device,
                                    Journal& journal);

  // With a VAE, the means.
  torch::Tensor Encode(const torch::Tensor& pixels) const;
  torch::Tensor Decode(const torch::Tensor& frames) const;

  // Null for pixels.
  const Vae* vae() const { return vae_.get(); }
  // Of the VAE's weights.
  const std::string& digest() const { return digest_; }

 private:
  std::shared_ptr<Vae> vae_;
  std::string digest_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_CODEC_H_
