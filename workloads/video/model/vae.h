// Stable Diffusion's autoencoder, frozen, with the tensor names of diffusers' AutoencoderKL.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_VAE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_VAE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/logging/journal.h"
#include "torch/nn/module.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

class Vae : public torch::nn::Module {
 public:
  Vae(const VaeConfig& config, torch::Device device);

  // Loads the weights from a file, or from the folder of a diffusers model. The attention layers
  // may have their older tensor names.
  absl::Status Load(Path path, Journal& journal);

  // Maps images, [N, 3, H, W] in [-1, 1], to [N, 8, h, w] fp32: four channels of the latents' means
  // and then four of their standard deviations. Both are multiplied by the latent scale, 0.18215.
  torch::Tensor Encode(const torch::Tensor& images) const;

  // Maps latents, [N, 4, h, w], to fp32 images, whose values may fall outside [-1, 1].
  torch::Tensor Decode(const torch::Tensor& latents) const;

 private:
  using Layer = std::function<torch::Tensor(const torch::Tensor&)>;
  using Layers = std::vector<Layer>;

  // Registers and returns a layer's weight and bias.
  std::pair<torch::Tensor, torch::Tensor> Register(const std::string& path, c10::IntArrayRef shape);

  Layer Conv(const std::string& path, int64_t in, int64_t out, int64_t kernel = 3,
             int64_t stride = 1);
  Layer Norm(const std::string& path, int64_t width, bool silu = true);
  Layer Resnet(const std::string& path, int64_t in, int64_t out);
  Layer Attention(const std::string& path, int64_t width);
  void AddMiddle(const std::string& path, int64_t width, Layers& layers);
  Layers Encoder(const std::vector<int64_t>& widths);
  Layers Decoder(const std::vector<int64_t>& widths);

  torch::Device device_;
  Layers encoder_;
  Layers decoder_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_VAE_H_
