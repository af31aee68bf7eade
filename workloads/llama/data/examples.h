// Makes each example a sample of its own, with a loss on only some of its tokens.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_EXAMPLES_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_EXAMPLES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/data/dataset.h"
#include "workloads/llama/data/sequences.h"
#include "workloads/llama/data/text/text_corpus.h"

namespace trainmark::llama {

// An example of more than `length` tokens is cut to its start. If no label is left, it is dropped.
// A batch is padded to its longest example. See token_batch.h.
class ExampleRows final : public Dataset {
 public:
  struct Counts {
    int64_t cut = 0;
    int64_t dropped_for_length = 0;
    int64_t without_labels = 0;  // These are dropped too.
    int64_t tokens = 0;          // In the samples.
    int64_t labels = 0;          // From each sample's first label to its end.
  };

  // Takes the selected documents in order, up to `max_samples`. It reads only their entries.
  ExampleRows(std::shared_ptr<const TextCorpus> corpus, const Selection& selection, int64_t length,
              int64_t max_samples);

  const Counts& counts() const { return counts_; }

  int64_t size() const override { return documents_.size(); }
  std::string Fingerprint() const override;
  bool HasFixedShapes() const override { return counts_.tokens == size() * length_; }
  bool HasRecurringShapes() const override { return HasFixedShapes(); }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  int64_t LengthOfSample(int64_t sample) const;

  const std::shared_ptr<const TextCorpus> corpus_;
  const int64_t length_;
  std::vector<int64_t> documents_;
  Counts counts_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_EXAMPLES_H_
