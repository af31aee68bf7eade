#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_DATASET_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_DATASET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/random.h"
#include "common/data/dataset.h"
#include "common/data/orientation.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/batcher.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Its batches' ids are places among the split's images.
class DetectionDataset final : public Dataset {
 public:
  struct Options {
    Shapes shapes;
    // With a key it is for training: images are augmented and come with their objects, and those
    // without any are left out. Without one, upright images come last, so few batches are mixed.
    std::optional<RandomKey> augmentation = {};
    ExifTag tag = ExifTag::kApply;
  };

  DetectionDataset(std::shared_ptr<const Split> split, MaskRcnnConfig config, Labels labels,
                   const Options& options);

  int64_t size() const override { return used_.size(); }
  std::string Fingerprint() const override;
  // Of the masks and of the images' files.
  std::string ContentDigest() const override;
  std::vector<int> Groups() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  const coco::AnnotatedImage& ImageAt(int place) const { return split_->annotations.images[place]; }
  bool IsUprightAt(int place) const {
    return IsUpright({ImageAt(place).width, ImageAt(place).height});
  }

  std::shared_ptr<const Split> split_;
  MaskRcnnConfig config_;
  Labels labels_;
  Options options_;
  std::vector<int> used_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_DATASET_H_
