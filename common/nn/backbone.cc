#include "common/nn/backbone.h"

#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/nn/initialize.h"

namespace trainmark {
namespace {

std::shared_ptr<BatchNorm> MakeNorm(const BackboneConfig& config, int64_t channels) {
  return std::make_shared<BatchNorm>(channels, config.norm() == BackboneConfig::frozen,
                                     config.norm_epsilon());
}

void Freeze(const torch::nn::Module& module) {
  for (const torch::Tensor& parameter : module.parameters()) parameter.requires_grad_(false);
}

}  // namespace

class ResidualBlock : public torch::nn::Module {
 public:
  ResidualBlock(const BackboneConfig& config, int64_t in_channels, int64_t width, int64_t stride) {
    const bool bottleneck = config.block() == BackboneConfig::bottleneck;
    out_channels_ = in_channels;
    const auto add = [&](int64_t channels, int64_t kernel, int64_t step) {
      const std::string number = absl::StrCat(path_.size() + 1);
      const Conv::Options options = {out_channels_, channels, kernel, step,
                                     config.padding() == BackboneConfig::same};
      path_.push_back({register_module("conv" + number, std::make_shared<Conv>(options)),
                       register_module("bn" + number, MakeNorm(config, channels))});
      out_channels_ = channels;
    };
    if (bottleneck) {
      const bool early = config.stride() == BackboneConfig::on_1x1;
      add(width, 1, early ? stride : 1);
      add(width, 3, early ? 1 : stride);
      add(4 * width, 1, 1);
    } else {
      add(width, 3, stride);
      add(width, 3, 1);
    }
    if (stride == 1 && in_channels == out_channels_) return;
    const auto shortcut = register_module("downsample", std::make_shared<Module>());
    const Conv::Options options = {in_channels, out_channels_, 1, stride};
    shortcut_ = {shortcut->register_module("0", std::make_shared<Conv>(options)),
                 shortcut->register_module("1", MakeNorm(config, out_channels_))};
  }

  ForkedTensor Forward(const ForkedTensor& input) const {
    BatchNorm::Padded x = {input.main};
    for (size_t i = 0; i + 1 < path_.size(); ++i) {
      x = path_[i].norm->ConvNormRelu(*path_[i].conv, x, path_[i + 1].conv.get());
    }
    return path_.back().norm->ConvNormAddRelu(
        *path_.back().conv, x, {input.shortcut, shortcut_.conv.get(), shortcut_.norm.get()});
  }

  int64_t out_channels() const { return out_channels_; }

 private:
  struct Layer {
    std::shared_ptr<Conv> conv;
    std::shared_ptr<BatchNorm> norm;
  };

  std::vector<Layer> path_;
  Layer shortcut_;  // Both members are null for an identity shortcut.
  int64_t out_channels_;
};

absl::Status Validate(const BackboneConfig& config) {
  constexpr int kMaxStages = 6;
  if (config.blocks().empty() || config.blocks_size() > kMaxStages) {
    return BadInput("blocks lists %d stages; give 1 to %d, as in 3,4,6,3", config.blocks_size(),
                    kMaxStages);
  }
  return absl::OkStatus();
}

Backbone::Backbone(const BackboneConfig& config, uint64_t seed)
    : config_(config), out_channels_(config.width()) {
  const bool large = config.stem() == BackboneConfig::large;
  stem_ = register_module("conv1", std::make_shared<Conv>(Conv::Options{
                                       3, out_channels_, large ? 7 : 3, large ? 2 : 1}));
  stem_norm_ = register_module("bn1", MakeNorm(config, out_channels_));
  if (config.frozen_stages() > 0) {
    Freeze(*stem_);
    Freeze(*stem_norm_);
  }
  for (int stage = 0; stage < config.blocks_size(); ++stage) {
    const auto layer =
        register_module(absl::StrCat("layer", stage + 1), std::make_shared<Module>());
    auto& blocks = stages_.emplace_back();
    for (int i = 0; i < config.blocks(stage); ++i) {
      blocks.push_back(layer->register_module(
          absl::StrCat(i),
          std::make_shared<ResidualBlock>(config, out_channels_, int64_t{config.width()} << stage,
                                          stage > 0 && i == 0 ? 2 : 1)));
      out_channels_ = blocks.back()->out_channels();
    }
    if (stage + 1 < config.frozen_stages()) Freeze(*layer);
  }
  for (const auto& module : named_modules("", /*include_self=*/false)) {
    if (const Conv* conv = module.value()->as<Conv>()) {
      const int64_t fan_in = conv->weight()[0].numel();
      FillNormal(conv->weight(), std::sqrt(2.0 / fan_in), seed, module.key());
    }
  }
}

std::vector<torch::Tensor> Backbone::Forward(const torch::Tensor& images) const {
  ForkedTensor x;
  if (config_.stem() == BackboneConfig::large) {
    x = stem_norm_->ConvNormReluPool(*stem_, images, config_.padding() == BackboneConfig::same);
  } else {
    x.main = x.shortcut = stem_norm_->ConvNormRelu(*stem_, {images}).tensor;
  }
  std::vector<torch::Tensor> outputs;
  for (const auto& stage : stages_) {
    for (const auto& block : stage) x = block->Forward(x);
    outputs.push_back(x.main);
  }
  return outputs;
}

}  // namespace trainmark
