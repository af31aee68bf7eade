#ifndef TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_
#define TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "common/base/random.h"
#include "common/data/dataset.h"
#include "workloads/resnet/class_folders.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// Batches of "pixels", [N, size, size, 3] uint8, and "labels", [N] int64, if the list has them.
class ImageDataset final : public Dataset {
 public:
  // With a key the images are augmented for training.
  ImageDataset(ImageList list, InputConfig config, std::optional<RandomKey> augmentation)
      : list_(std::move(list)), config_(std::move(config)), augmentation_(augmentation) {}

  int64_t size() const override { return list_.files.size(); }
  // Covers names, sizes and labels, but not the pixels.
  std::string Fingerprint() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  ImageList list_;
  InputConfig config_;
  std::optional<RandomKey> augmentation_;
};

// A batch for these samples whose pixels and labels are not initialised.
Batch BlankBatch(const BatchIds& ids, int size);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_IMAGE_DATASET_H_
