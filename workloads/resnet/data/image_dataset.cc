#include "workloads/resnet/data/image_dataset.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_files.h"

namespace trainmark::resnet {

const FastPath kNvjpeg({.name = "nvjpeg", .on_gpu = true});

ImageDataset::ImageDataset(ImageList list, InputConfig config,
                           std::optional<RandomKey> augmentation, torch::Device device,
                           Journal& journal)
    : list_(std::move(list)),
      config_(std::move(config)),
      augmentation_(augmentation),
      for_gpu_(ActsAsGpu(device)),
      decoder_(kNvjpeg.IsOn(device) ? std::make_unique<DeviceDecoder>(
                                          device, /*use_nvjpeg=*/device.is_cuda(), journal)
                                    : nullptr) {}

std::string ImageDataset::Fingerprint() const {
  Sha256 digest;
  for (size_t i = 0; i < list_.checked.facts.size(); ++i) {
    digest.Add(absl::StrCat(list_.files[i].name.substr(list_.root.native().size()), "\n",
                            list_.checked.facts[i].bytes, "\n"));
  }
  for (const int64_t label : list_.labels) digest.Add(absl::StrCat(label, "\n"));
  return digest.Finish();
}

absl::StatusOr<Batch> ImageDataset::Load(const BatchIds& ids) const {
  std::vector<ImageFile> sources;
  std::vector<Transform> transforms;
  std::vector<int64_t> labels;
  std::vector<uint8_t> mirror;
  for (const int64_t sample : ids.samples) {
    std::optional<RandomStream> random;
    if (augmentation_) random.emplace(*augmentation_, ids.epoch, sample);
    mirror.push_back(transforms.emplace_back(config_, random).mirrored());
    sources.push_back(list_.files[sample]);
    if (!list_.labels.empty()) labels.push_back(list_.labels[sample]);
  }
  const auto crop = [&](int64_t i, ImageSize size) { return transforms[i].CropFor(size); };
  Batch batch = {.ids = torch::tensor(ids.samples, torch::kLong)};
  TM_ASSIGN_OR_RETURN(batch.tensors["pixels"],
                      decoder_ ? decoder_->Read(sources, crop, {config_.size(), config_.size()},
                                                config_.antialias(), list_.tag)
                               : ReadOnHost(sources, transforms));
  if (!list_.labels.empty()) batch.tensors["labels"] = torch::tensor(labels, torch::kLong);
  if (for_gpu_) batch.tensors["mirror"] = torch::tensor(mirror, torch::kBool);
  return batch;
}

absl::StatusOr<torch::Tensor> ImageDataset::ReadOnHost(
    std::span<const ImageFile> sources, std::span<const Transform> transforms) const {
  const int64_t count = sources.size();
  torch::Tensor pixels = torch::empty({count, config_.size(), config_.size(), 3}, torch::kByte);
  for (int64_t i = 0; i < count; ++i) {
    TM_ASSIGN_OR_RETURN(const std::string file, ReadImageFile(sources[i]));
    uint8_t* output = pixels.data_ptr<uint8_t>() + i * pixels.stride(0);
    TM_RETURN_IF_ERROR(
        At(sources[i].name, transforms[i].Apply(file, /*mirror=*/!for_gpu_, output, list_.tag)));
  }
  return pixels;
}

}  // namespace trainmark::resnet
