#ifndef TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_
#define TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/base/random.h"
#include "common/data/dataset.h"
#include "common/device/fast_path.h"
#include "common/logging/journal.h"
#include "workloads/resnet/class_folders.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/device_decoder.h"
#include "workloads/resnet/transform.h"

namespace trainmark::resnet {

// The device decodes and resizes the images, in place of the loader's threads.
extern const FastPath kNvjpeg;

// Batches of "pixels", [N, size, size, 3] uint8, and "labels", [N] int64, if the list has them. A
// GPU flips images itself: for one, "mirror", [N] bool, says which are yet to be flipped.
class ImageDataset final : public Dataset {
 public:
  // With a key the images are augmented for training.
  ImageDataset(ImageList list, InputConfig config, std::optional<RandomKey> augmentation,
               torch::Device device, Journal& journal);

  // For people.
  std::string WhatDecodes() const { return decoder_ ? decoder_->description() : "the host"; }

  int64_t size() const override { return list_.files.size(); }
  // Covers names, sizes and labels, but not the pixels.
  std::string Fingerprint() const override;
  std::string ContentDigest() const override { return list_.checked.Digest(); }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  absl::StatusOr<torch::Tensor> ReadOnHost(std::span<const std::string> paths,
                                           std::span<const Transform> transforms) const;

  ImageList list_;
  InputConfig config_;
  std::optional<RandomKey> augmentation_;
  bool for_gpu_;
  std::unique_ptr<DeviceDecoder> decoder_;  // Null if the host decodes.
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_
