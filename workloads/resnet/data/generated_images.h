#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_GENERATED_IMAGES_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_GENERATED_IMAGES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/random.h"
#include "common/data/dataset.h"

namespace trainmark::resnet {

// Synthetic images that a model can learn: noisy stripes whose direction gives the class. A tenth
// of the labels are random, so that no model reaches full accuracy. The samples do not depend on
// the run's seed. Batches have the same tensors as those of ImageDataset.
class GeneratedImages final : public Dataset {
 public:
  // Each `split` name gives different samples. `size` is the side of the square images in pixels.
  GeneratedImages(std::string_view split, int64_t samples, int size, int64_t classes, bool for_gpu)
      : key_(0, split), samples_(samples), size_(size), classes_(classes), for_gpu_(for_gpu) {}

  int64_t size() const override { return samples_; }
  std::string Fingerprint() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  // Fills `pixels`, [size, size, 3], and returns the label.
  int64_t Draw(int64_t sample, uint8_t* pixels) const;

  RandomKey key_;
  int64_t samples_;
  int size_;
  int64_t classes_;
  bool for_gpu_;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_GENERATED_IMAGES_H_
