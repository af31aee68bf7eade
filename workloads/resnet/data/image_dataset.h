// The data set of image files that ResNet trains, evaluates and predicts on.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_IMAGE_DATASET_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_IMAGE_DATASET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/base/random.h"
#include "common/data/dataset.h"
#include "common/data/image_files.h"
#include "common/device/fast_path.h"
#include "common/logging/journal.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/data/class_folders.h"
#include "workloads/resnet/data/device_decoder.h"
#include "workloads/resnet/data/transform.h"

namespace trainmark::resnet {

// With this fast path, the device decodes and resizes the images instead of the loader's threads.
extern const FastPath kNvjpeg;

// Loads batches with these tensors:
//
//   "pixels": [N, size, size, 3] uint8.
//   "labels": [N] int64, if the list has labels.
//   "mirror": [N] bool, only for a GPU. It marks the images that the GPU has yet to flip.
class ImageDataset final : public Dataset {
 public:
  // If an `augmentation` key is given, the images are randomly augmented for training.
  ImageDataset(ImageList list, InputConfig config, std::optional<RandomKey> augmentation,
               torch::Device device, Journal& journal);

  // Names the decoder, for the log.
  std::string DescribeDecoder() const { return decoder_ ? decoder_->description() : "the host"; }

  int64_t size() const override { return list_.files.size(); }
  // Covers the files' names, sizes and labels, but not their pixels.
  std::string Fingerprint() const override;
  std::string ContentDigest() const override { return list_.checked.Digest(); }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  absl::StatusOr<torch::Tensor> ReadOnHost(std::span<const ImageFile> sources,
                                           std::span<const Transform> transforms) const;

  ImageList list_;
  InputConfig config_;
  std::optional<RandomKey> augmentation_;
  bool for_gpu_;
  std::unique_ptr<DeviceDecoder> decoder_;  // Null if the host decodes.
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_IMAGE_DATASET_H_
