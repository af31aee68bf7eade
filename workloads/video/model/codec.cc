#include "workloads/video/model/codec.h"

#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/distributed/collectives/communicator.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {

torch::Tensor ScalePixels(const torch::Tensor& pixels) {
  return pixels.permute({0, 3, 1, 2}).contiguous() / 127.5 - 1;
}

absl::StatusOr<Codec> Codec::Open(const VideoConfig& config, torch::Device device,
                                  Journal& journal) {
  Codec codec;
  if (config.model().space() == ModelConfig::pixels) return codec;
  if (config.vae().weights().empty()) {
    return BadInput(
        "this model works on latents, so it needs vae.weights=FILE, such as the safetensors of "
        "stabilityai/sd-vae-ft-ema; the presets small and tiny need none");
  }
  codec.vae_ = std::make_shared<Vae>(config.vae(), device);
  TM_RETURN_IF_ERROR(codec.vae_->Load(config.vae().weights(), journal));
  State state;
  state.Add(*codec.vae_);
  Communicator alone;
  if (const auto name = FindNonFinite(state, alone)) {
    return BadInput("%s: tensor %s is not finite", config.vae().weights(), *name);
  }
  codec.digest_ = DigestWeights(state, alone);
  return codec;
}

torch::Tensor Codec::Encode(const torch::Tensor& pixels) const {
  const torch::Tensor images = ScalePixels(pixels);
  return vae_ ? vae_->Encode(images).slice(1, 0, kLatentChannels) : images;
}

torch::Tensor Codec::Decode(const torch::Tensor& frames) const {
  const torch::Tensor images = vae_ ? vae_->Decode(frames) : frames;
  return ((images.clamp(-1, 1) + 1) * 127.5)
      .round()
      .permute({0, 2, 3, 1})
      .contiguous()
      .to(torch::kByte);
}

}  // namespace trainmark::video
