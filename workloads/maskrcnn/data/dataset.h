// The Dataset that the trainer reads a split through. batcher.h lists the tensors of a batch.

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

// The ids in a batch are indices into the split's images.
class DetectionDataset final : public Dataset {
 public:
  struct Options {
    Shapes shapes;
    // Set for training: images are then augmented and come with their targets, and images without a
    // usable object are left out unless input.keep_empty_images is set. For evaluation, portrait
    // images come last, so that few batches mix orientations.
    std::optional<RandomKey> augmentation = {};
    ExifTag tag = ExifTag::kApply;
  };

  DetectionDataset(std::shared_ptr<const Split> split, MaskRcnnConfig config, Labels labels,
                   const Options& options);

  int64_t size() const override { return image_indices_.size(); }
  std::string Fingerprint() const override;
  // Covers the masks and the contents of the image files.
  std::string ContentDigest() const override;
  std::vector<int> Groups() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  const coco::AnnotatedImage& ImageAt(int index) const { return split_->annotations.images[index]; }
  bool IsPortraitAt(int index) const {
    return IsPortrait({ImageAt(index).width, ImageAt(index).height});
  }

  std::shared_ptr<const Split> split_;
  MaskRcnnConfig config_;
  Labels labels_;
  Options options_;
  std::vector<int> image_indices_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_DATASET_H_
