// Generated sequences of tokens that a model can learn, but only through attention.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_GENERATED_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_GENERATED_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/random.h"
#include "common/data/dataset.h"
#include "common/samplers/sampler.h"

namespace trainmark::llama {

// Nine tokens in ten are a fixed function of the last token but one, and the rest are uniform. The
// sequences do not depend on the run's seed. See token_batch.h.
class GeneratedSequences final : public Dataset {
 public:
  GeneratedSequences(std::string_view split, int64_t size, int64_t length, int64_t vocabulary)
      : key_(/*seed=*/0, split), size_(size), length_(length), rule_(vocabulary, /*seed=*/0) {}

  int64_t size() const override { return size_; }
  std::string Fingerprint() const override;
  bool HasFixedShapes() const override { return true; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  const RandomKey key_;
  const int64_t size_;
  const int64_t length_;
  const RandomSampler rule_;  // A permutation of the vocabulary.
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_GENERATED_H_
