#include "workloads/resnet/data/generated_images.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"

namespace trainmark::resnet {

std::string GeneratedImages::Fingerprint() const {
  return absl::StrCat("generated ", key_.value(), " ", samples_, " ", size_, " ", classes_);
}

absl::StatusOr<Batch> GeneratedImages::Load(const BatchIds& ids) const {
  const int64_t count = ids.samples.size();
  Batch batch = {.ids = torch::tensor(ids.samples, torch::kLong),
                 .tensors = {{"pixels", torch::empty({count, size_, size_, 3}, torch::kByte)},
                             {"labels", torch::empty(count, torch::kLong)}}};
  // No image is flipped, since that would change its class. The tensor is still needed, because a
  // graph captured on these batches must also accept batches of photographs.
  if (for_gpu_) batch.tensors["mirror"] = torch::zeros(count, torch::kBool);
  auto* pixels = batch["pixels"].data_ptr<uint8_t>();
  auto* label = batch["labels"].data_ptr<int64_t>();
  for (const int64_t sample : ids.samples) {
    *label++ = Draw(sample, pixels);
    pixels += batch["pixels"].stride(0);
  }
  return batch;
}

int64_t GeneratedImages::Draw(int64_t sample, uint8_t* pixels) const {
  constexpr double kPi = std::numbers::pi;
  RandomStream random(key_, 0, sample);
  const int64_t label = random.Below(classes_);
  const double frequency = random.Uniform(0.5, 1.2);
  const float across = frequency * std::cos(kPi * label / classes_);
  const float down = frequency * std::sin(kPi * label / classes_);
  const float phase = random.Uniform(0, 2 * kPi);
  float contrast[3];
  for (float& channel : contrast) channel = random.Uniform(10, 40);
  for (int y = 0; y < size_; ++y) {
    for (int x = 0; x < size_; ++x) {
      const float wave = std::sin(phase + across * x + down * y);
      uint32_t noise = random.Bits();
      for (const float channel : contrast) {
        *pixels++ = 64 + noise % 128 + channel * wave;
        noise >>= 8;
      }
    }
  }
  return random.Chance(0.1) ? random.Below(classes_) : label;
}

}  // namespace trainmark::resnet
