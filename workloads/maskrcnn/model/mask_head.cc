#include "workloads/maskrcnn/model/mask_head.h"

#include <cmath>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "common/kernels/convolution/convolution.h"
#include "workloads/maskrcnn/kernels/mask_logits.h"

namespace trainmark::maskrcnn {

MaskHead::MaskHead(const ModelConfig& config, LayerMaker make) : config_(config.mask_head()) {
  const int64_t channels = config.channels();
  // Kaiming normal initialisation, in fan-out mode.
  const auto add = [&](const std::string& name, int64_t out, int64_t kernel) {
    return make.Normal("roi_heads." + name, {out, channels, kernel, kernel},
                       std::sqrt(2.0 / (out * kernel * kernel)));
  };
  for (int i = 0; i < config_.layers(); ++i) {
    hidden_.push_back(add(absl::StrCat("mask_head.", i, ".0"), channels, 3));
  }
  upsample_ = add("mask_predictor.conv5_mask", channels, 2);
  logits_ = add("mask_predictor.mask_fcn_logits", config.classes(), 1);
}

torch::Tensor MaskHead::Logits(const torch::Tensor& pooled, const torch::Tensor& labels) const {
  const int64_t rows = pooled.size(0);
  const int64_t channels = pooled.size(3);
  torch::Tensor x = pooled.permute({0, 3, 1, 2});
  for (const Layer& layer : hidden_) x = layer.Convolve(x, /*relu=*/true);
  // A transposed 2x2 convolution of stride 2 equals a 1x1 convolution with four times the channels,
  // one set for each of the four output pixels.
  x = Convolution(x, upsample_.weight.permute({2, 3, 1, 0}).reshape({-1, channels, 1, 1}),
                  /*stride=*/1, /*padding=*/{});
  const torch::Tensor one_hot = OneHot(labels, logits_.bias.size(0));
  const torch::Tensor logits = MaskLogits(x, upsample_.bias, one_hot.mm(logits_.weight.flatten(1)));
  return (logits + (one_hot * logits_.bias).sum(1, /*keepdim=*/true))
      .view({rows, bins(), bins(), 2, 2})
      .transpose(2, 3)
      .reshape({rows, 2 * bins(), 2 * bins()});
}

torch::Tensor MaskHead::Loss(const torch::Tensor& pooled, const Examples& examples,
                             const Outlines& outlines) const {
  const MaskRule rule =
      config_.targets() == MaskHeadConfig::polygons ? MaskRule::kRasterize : MaskRule::kAverage;
  const torch::Tensor targets = MaskTargets(outlines, examples.boxes, examples.rows.images,
                                            examples.objects, 2 * bins(), rule);
  const torch::Tensor starts = outlines.starts.index({examples.rows.images, examples.objects});
  Rows outlined = examples.rows;
  outlined.valid = examples.positive & (starts.select(1, -1) > starts.select(1, 0));
  return outlined.Mean(torch::binary_cross_entropy_with_logits(Logits(pooled, examples.labels),
                                                               targets, {}, {}, at::Reduction::None)
                           .mean({1, 2}));
}

}  // namespace trainmark::maskrcnn
