#ifndef TRAINMARK_WORKLOADS_RESNET_GENERATED_IMAGES_H_
#define TRAINMARK_WORKLOADS_RESNET_GENERATED_IMAGES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/random.h"
#include "common/data/dataset.h"

namespace trainmark::resnet {

// Made-up images that can be learnt: noisy stripes whose direction gives the class. A tenth of the
// labels are random, so that no model is ever right on all. They do not depend on the run's seed.
// The batches are like those of ImageDataset.
class GeneratedImages final : public Dataset {
 public:
  // Each `split` has samples of its own.
  GeneratedImages(std::string_view split, int64_t samples, int size, int64_t classes, bool for_gpu)
      : key_(0, split), samples_(samples), size_(size), classes_(classes), for_gpu_(for_gpu) {}

  int64_t size() const override { return samples_; }
  std::string Fingerprint() const override;
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  // Returns the label.
  int64_t Draw(int64_t sample, uint8_t* pixels) const;

  RandomKey key_;
  int64_t samples_;
  int size_;
  int64_t classes_;
  bool for_gpu_;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_GENERATED_IMAGES_H_
