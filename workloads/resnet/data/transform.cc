#include "workloads/resnet/data/transform.h"

#include <algorithm>
#include <cmath>

#include "common/base/status_macros.h"
#include "common/data/decode.h"

namespace trainmark::resnet {
namespace {

// Returns the window that torchvision's Resize and CenterCrop would keep, with the same rounding.
// Resizing only this window skips the pixels that the crop would discard.
Window CentralWindow(ImageSize image, const InputConfig& config) {
  const int64_t short_side = std::lround(config.size() / config.centre_fraction());
  const int shortest = std::min(image.width, image.height);
  const int64_t width = short_side * image.width / shortest;
  const int64_t height = short_side * image.height / shortest;
  const double x_scale = static_cast<double>(image.width) / width;
  const double y_scale = static_cast<double>(image.height) / height;
  return {std::nearbyint((width - config.size()) / 2.0) * x_scale,
          std::nearbyint((height - config.size()) / 2.0) * y_scale, config.size() * x_scale,
          config.size() * y_scale};
}

}  // namespace

Rectangle RandomCrop(ImageSize size, double min_area, RandomStream& random) {
  constexpr int kTries = 100;
  const double widest = std::log(4.0 / 3);
  for (int i = 0; i < kTries; ++i) {
    const double area = random.Uniform(min_area, 1) * size.width * size.height;
    const double aspect = std::exp(random.Uniform(-widest, widest));
    const int width = std::lround(std::sqrt(area * aspect));
    const int height = std::lround(std::sqrt(area / aspect));
    if (width < 1 || width > size.width || height < 1 || height > size.height) continue;
    const int left = random.Below(size.width - width + 1);
    const int top = random.Below(size.height - height + 1);
    return {left, top, width, height};
  }
  return {0, 0, size.width, size.height};
}

Transform::Transform(const InputConfig& config, std::optional<RandomStream> random)
    : config_(config),
      random_(config.augmentation() == InputConfig::none ? std::nullopt : random),
      mirrored_(random_ && random_->Chance(0.5)) {}

CropRegion Transform::CropFor(ImageSize size) const {
  CropRegion crop = {{0, 0, size.width, size.height}, CentralWindow(size, config_)};
  if (!random_) return crop;
  RandomStream random = *random_;
  if (config_.augmentation() == InputConfig::random_crop) {
    const Rectangle part = RandomCrop(size, config_.min_crop_area(), random);
    return {part, {0, 0, 1.0 * part.width, 1.0 * part.height}};
  }
  const auto shift = [&] {
    return random.Below(2 * config_.max_shift() + 1) - config_.max_shift();
  };
  crop.window.left += shift() * crop.window.width / config_.size();
  crop.window.top += shift() * crop.window.height / config_.size();
  return crop;
}

absl::Status Transform::Apply(std::string_view file, bool mirror, uint8_t* output,
                              ExifTag tag) const {
  CropRegion crop;
  const auto choose = [&](ImageSize size) {
    crop = CropFor(size);
    return crop.part;
  };
  TM_ASSIGN_OR_RETURN(const Image image, DecodeImage(file, choose, tag));
  Resize(image, crop.window, {config_.size(), config_.size()},
         {.antialias = config_.antialias(), .mirror = mirror && mirrored_}, output);
  return absl::OkStatus();
}

}  // namespace trainmark::resnet
