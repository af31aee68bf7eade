#include "workloads/maskrcnn/model/pyramid.h"

#include "absl/strings/str_cat.h"
#include "common/nn/module_path.h"

namespace trainmark::maskrcnn {
namespace {

// Nearest-neighbour upsampling. Unlike upsample_nearest2d, it keeps the dtype under CUDA autocast.
torch::Tensor DoubleSize(const torch::Tensor& x) {
  const torch::Tensor pixels = x.permute({0, 2, 3, 1}).unsqueeze(2).unsqueeze(4);
  return pixels.expand({-1, -1, 2, -1, 2, -1})
      .reshape({x.size(0), 2 * x.size(2), 2 * x.size(3), x.size(1)})
      .permute({0, 3, 1, 2});
}

}  // namespace

FeaturePyramid::FeaturePyramid(const ModelConfig& config, torch::nn::Module& root, uint64_t seed)
    : backbone_(ModuleAt(root, "backbone")
                    .register_module("body", std::make_shared<Backbone>(config.backbone(), seed))) {
  LayerMaker make(root, seed);
  const int stages = config.backbone().blocks_size();
  const int64_t channels = config.channels();
  for (int stage = 0; stage < stages; ++stage) {
    const int64_t in = backbone_->out_channels() >> (stages - 1 - stage);
    lateral_.push_back(make.Uniform(absl::StrCat("backbone.fpn.inner_blocks.", stage, ".0"),
                                    {channels, in, 1, 1}));
    output_.push_back(make.Uniform(absl::StrCat("backbone.fpn.layer_blocks.", stage, ".0"),
                                   {channels, channels, 3, 3}));
  }
}

Pyramid FeaturePyramid::Forward(const torch::Tensor& images) const {
  Pyramid levels = backbone_->Forward(images);
  torch::Tensor merged;
  for (int i = levels.size() - 1; i >= 0; --i) {
    merged = lateral_[i].Convolve(levels[i], /*relu=*/false,
                                  merged.defined() ? DoubleSize(merged) : merged);
    levels[i] = output_[i].Convolve(merged, /*relu=*/false);
  }
  const torch::Tensor sparse = levels.back().slice(2, {}, {}, 2).slice(3, {}, {}, 2);
  levels.push_back(sparse.contiguous(torch::MemoryFormat::ChannelsLast));
  return levels;
}

}  // namespace trainmark::maskrcnn
