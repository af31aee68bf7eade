#include "workloads/video/model/vae.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/base/status.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/nn/module_path.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {
namespace {

constexpr double kLatentScale = 0.18215;

template <typename Layers>
torch::Tensor Apply(const Layers& layers, torch::Tensor x) {
  for (const auto& layer : layers) x = layer(x);
  return x;
}

}  // namespace

Vae::Vae(const VaeConfig& config, torch::Device device) : device_(device) {
  encoder_ = Encoder({config.widths().begin(), config.widths().end()});
  decoder_ = Decoder({config.widths().rbegin(), config.widths().rend()});
}

absl::Status Vae::Load(Path path, Journal& journal) {
  if (IsFolder(path)) path /= "diffusion_pytorch_model.safetensors";
  State state;
  state.Add(*this);
  // Files from before diffusers 0.17 have other names for the attention's layers.
  state.SetLoadRules({.rename = [](std::string_view name) {
    return absl::StrReplaceAll(name, {{".query.", ".to_q."},
                                      {".key.", ".to_k."},
                                      {".value.", ".to_v."},
                                      {".proj_attn.", ".to_out.0."}});
  }});
  return At("vae.weights", LoadWeights(path, state, journal));
}

torch::Tensor Vae::Encode(const torch::Tensor& images) const {
  const auto halves = Apply(encoder_, images).to(torch::kFloat).chunk(2, 1);
  return kLatentScale * torch::cat({halves[0], torch::exp(0.5 * halves[1].clamp(-30, 20))}, 1);
}

torch::Tensor Vae::Decode(const torch::Tensor& latents) const {
  return Apply(decoder_, latents / kLatentScale).to(torch::kFloat);
}

std::pair<torch::Tensor, torch::Tensor> Vae::Register(const std::string& path,
                                                      c10::IntArrayRef shape) {
  Module& layer = ModuleAt(*this, path);
  return {layer.register_parameter("weight", torch::empty(shape, device_), false),
          layer.register_parameter("bias", torch::empty(shape[0], device_), false)};
}

Vae::Layer Vae::Conv(const std::string& path, int64_t in, int64_t out, int64_t kernel,
                     int64_t stride) {
  return [=, pair = Register(path, {out, in, kernel, kernel})](const torch::Tensor& x) {
    if (stride == 1) return torch::conv2d(x, pair.first, pair.second, 1, kernel / 2);
    return torch::conv2d(torch::constant_pad_nd(x, {0, 1, 0, 1}), pair.first, pair.second, stride);
  };
}

Vae::Layer Vae::Norm(const std::string& path, int64_t width, bool silu) {
  return [=, pair = Register(path, width)](const torch::Tensor& x) {
    torch::Tensor y = torch::group_norm(x, kVaeGroups, pair.first, pair.second, 1e-6);
    return silu ? torch::silu_(y) : y;
  };
}

Vae::Layer Vae::Resnet(const std::string& path, int64_t in, int64_t out) {
  const Layers branch = {Norm(path + ".norm1", in), Conv(path + ".conv1", in, out),
                         Norm(path + ".norm2", out), Conv(path + ".conv2", out, out)};
  const Layers shortcut = in == out ? Layers() : Layers{Conv(path + ".conv_shortcut", in, out, 1)};
  return [=](const torch::Tensor& x) { return Apply(branch, x).add_(Apply(shortcut, x)); };
}

Vae::Layer Vae::Attention(const std::string& path, int64_t width) {
  const auto dense = [&](const char* name) {
    return [pair = Register(path + name, {width, width})](const torch::Tensor& x) {
      return torch::linear(x, pair.first, pair.second);
    };
  };
  return [norm = Norm(path + ".group_norm", width, /*silu=*/false), query = dense(".to_q"),
          key = dense(".to_k"), value = dense(".to_v"),
          out = dense(".to_out.0")](const torch::Tensor& x) {
    const torch::Tensor tokens = norm(x).flatten(2).transpose(1, 2).unsqueeze(1);
    const torch::Tensor mixed =
        torch::scaled_dot_product_attention(query(tokens), key(tokens), value(tokens));
    return x + out(mixed).transpose(2, 3).reshape_as(x);
  };
}

void Vae::AddMiddle(const std::string& path, int64_t width, Layers& layers) {
  layers.insert(layers.end(), {Resnet(path + ".mid_block.resnets.0", width, width),
                               Attention(path + ".mid_block.attentions.0", width),
                               Resnet(path + ".mid_block.resnets.1", width, width)});
}

Vae::Layers Vae::Encoder(const std::vector<int64_t>& widths) {
  int64_t width = widths.front();
  Layers layers = {Conv("encoder.conv_in", 3, width)};
  for (size_t i = 0; i < widths.size(); ++i) {
    const std::string block = absl::StrCat("encoder.down_blocks.", i);
    for (const char* name : {".resnets.0", ".resnets.1"}) {
      layers.push_back(Resnet(block + name, std::exchange(width, widths[i]), widths[i]));
    }
    if (i + 1 == widths.size()) break;
    layers.push_back(Conv(block + ".downsamplers.0.conv", width, width, 3, 2));
  }
  AddMiddle("encoder", width, layers);
  layers.insert(layers.end(), {Norm("encoder.conv_norm_out", width),
                               Conv("encoder.conv_out", width, 2 * kLatentChannels),
                               Conv("quant_conv", 2 * kLatentChannels, 2 * kLatentChannels, 1)});
  return layers;
}

Vae::Layers Vae::Decoder(const std::vector<int64_t>& widths) {
  int64_t width = widths.front();
  Layers layers = {Conv("post_quant_conv", kLatentChannels, kLatentChannels, 1),
                   Conv("decoder.conv_in", kLatentChannels, width)};
  AddMiddle("decoder", width, layers);
  for (size_t i = 0; i < widths.size(); ++i) {
    const std::string block = absl::StrCat("decoder.up_blocks.", i);
    for (const char* name : {".resnets.0", ".resnets.1", ".resnets.2"}) {
      layers.push_back(Resnet(block + name, std::exchange(width, widths[i]), widths[i]));
    }
    if (i + 1 == widths.size()) break;
    layers.emplace_back([](const torch::Tensor& x) {
      return torch::upsample_nearest2d(x, {2 * x.size(2), 2 * x.size(3)});
    });
    layers.push_back(Conv(block + ".upsamplers.0.conv", width, width));
  }
  layers.insert(layers.end(),
                {Norm("decoder.conv_norm_out", width), Conv("decoder.conv_out", width, 3)});
  return layers;
}

}  // namespace trainmark::video
