#include "workloads/video/model/shape.h"

#include <algorithm>

#include "common/base/status.h"

namespace trainmark::video {
namespace {

bool HasLatents(const VideoConfig& config) {
  return config.model().space() == ModelConfig::latents;
}

// The ratio of a frame's side in pixels to its side in the model's space.
int DownsamplingFactor(const VideoConfig& config) {
  return HasLatents(config) ? 1 << (config.vae().widths_size() - 1) : 1;
}

}  // namespace

Shape::Shape(const VideoConfig& config)
    : channels(HasLatents(config) ? kLatentChannels : 3),
      side(config.input().size() / DownsamplingFactor(config)),
      tokens(side / config.model().patch() * side / config.model().patch()) {}

absl::Status ValidateModel(const VideoConfig& config) {
  const ModelConfig& model = config.model();
  if (model.width() % model.heads() != 0) {
    return BadInput("model.width %d does not divide among %d heads", model.width(), model.heads());
  }
  constexpr int kMaxScales = 8;
  const auto& widths = config.vae().widths();
  const auto grouped = [](int width) { return width % kVaeGroups == 0; };
  if (HasLatents(config) &&
      (widths.empty() || widths.size() > kMaxScales || !std::ranges::all_of(widths, grouped))) {
    return BadInput("vae.widths needs 1 to %d multiples of %d, as in 128,256,512,512", kMaxScales,
                    kVaeGroups);
  }
  if (const int unit = DownsamplingFactor(config) * model.patch();
      config.input().size() % unit != 0) {
    return BadInput("input.size %d is no multiple of %d, the pixels along a token's side",
                    config.input().size(), unit);
  }
  if (model.motion() &&
      (HasLatents(config) || model.prediction() != ModelConfig::change || model.learn_variance())) {
    return BadInput(
        "model.motion needs model.space=pixels, model.prediction=change and "
        "model.learn_variance=false");
  }
  // The motion network's memory grows with the cube of the side.
  constexpr int kMaxMotionSide = 128;
  if (model.motion() && config.input().size() > kMaxMotionSide) {
    return BadInput("model.motion takes an input.size of at most %d; add model.motion=false",
                    kMaxMotionSide);
  }
  if (HasLatents(config) && config.input().mirror()) {
    return BadInput("input.mirror needs model.space=pixels, since latents cannot be mirrored");
  }
  return absl::OkStatus();
}

double MultiplyAdds(const VideoConfig& config) {
  const double width = config.model().width();
  const double tokens = Shape(config).tokens;
  const double context = tokens * config.model().context_frames();
  const double products = (14 * tokens + 2 * context + 11) * width * width;
  const double attention = 2 * tokens * (tokens + context + 1) * width;
  return config.model().depth() * (products + attention);
}

ModelSize SizeOf(const VideoConfig& config, const PassShape& pass) {
  const ModelConfig& model = config.model();
  const int64_t width = model.width();
  const int64_t tokens = Shape(config).tokens;
  const int64_t context = tokens * model.context_frames();
  // For backward, a block keeps three fp32 sums and twenty other vectors of each of the goal's
  // tokens, and three vectors of each token of the context.
  const double block_bytes =
      width * (tokens * (12 + 20 * pass.value_bytes) + context * 3 * pass.value_bytes);
  const double input_bytes = width * (tokens + context) * sizeof(float);
  // Backward adds the gradients of about one block to what is kept.
  const double kept = !pass.has_backward ? 0
                      : model.recompute()
                          ? model.depth() * 1.5 * tokens * width * sizeof(float) + block_bytes
                          : model.depth() * block_bytes;
  return {.blocks = std::vector<int64_t>(model.depth(), 27 * width * width),
          .replicated = width * (29 * model.depth() + tokens + context + 5 * width),
          .has_average = true,
          .activation_bytes =
              pass.samples * config.input().goals() * (kept + block_bytes + 2 * input_bytes)};
}

}  // namespace trainmark::video
