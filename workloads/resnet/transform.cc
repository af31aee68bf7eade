#include "workloads/resnet/transform.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/status_macros.h"
#include "common/data/decode.h"
#include "common/data/resize.h"

namespace trainmark::resnet {
namespace {

// What remains if the image is resized to whole pixels and its centre is cut out, rounding as
// torchvision does. Going there in one step skips the pixels that would be cut away.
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

torch::Tensor AlongARow(const google::protobuf::RepeatedField<double>& channels, int size) {
  return torch::tensor(std::vector<float>(channels.begin(), channels.end())).repeat({size, 1});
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

absl::Status TransformForTraining(std::string_view file, const InputConfig& config,
                                  RandomStream random, uint8_t* output) {
  if (config.augmentation() == InputConfig::none)
    return TransformForEvaluation(file, config, output);
  const ResizeOptions options = {.antialias = config.antialias(), .mirror = random.Chance(0.5)};
  Image image;
  Window window;
  if (config.augmentation() == InputConfig::random_crop) {
    const auto choose = [&](ImageSize size) {
      return RandomCrop(size, config.min_crop_area(), random);
    };
    TM_ASSIGN_OR_RETURN(image, DecodeImage(file, choose));
    window = {0, 0, 1.0 * image.size().width, 1.0 * image.size().height};
  } else {
    TM_ASSIGN_OR_RETURN(image, DecodeImage(file));
    window = CentralWindow(image.size(), config);
    const auto shift = [&] {
      return random.Below(2 * config.max_shift() + 1) - config.max_shift();
    };
    window.left += shift() * window.width / config.size();
    window.top += shift() * window.height / config.size();
  }
  Resize(image, window, {config.size(), config.size()}, options, output);
  return absl::OkStatus();
}

absl::Status TransformForEvaluation(std::string_view file, const InputConfig& config,
                                    uint8_t* output) {
  TM_ASSIGN_OR_RETURN(const Image image, DecodeImage(file));
  Resize(image, CentralWindow(image.size(), config), {config.size(), config.size()},
         {.antialias = config.antialias()}, output);
  return absl::OkStatus();
}

Normalizer::Normalizer(const InputConfig& config, torch::Device device)
    : mean_(AlongARow(config.mean(), config.size()).to(device)),
      deviation_(AlongARow(config.deviation(), config.size()).to(device)) {}

torch::Tensor Normalizer::operator()(const torch::Tensor& pixels) const {
  return pixels.to(torch::kFloat).sub_(mean_).div_(deviation_).permute({0, 3, 1, 2});
}

}  // namespace trainmark::resnet
