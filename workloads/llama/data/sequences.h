// Packs documents into sequences of one length, as Megatron does.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_SEQUENCES_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_SEQUENCES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/samplers/sampler.h"
#include "workloads/llama/data/documents.h"

namespace trainmark::llama {

// The part of a corpus that a split reads.
struct Selection {
  int64_t first_document = 0;
  int64_t documents = 0;
  // If set, the documents are shuffled once by this seed.
  std::optional<uint64_t> seed = {};
  // Of the joined documents, the tokens [first_token, end_token).
  int64_t first_token = 0;
  int64_t end_token = INT64_MAX;
};

// The documents are joined with nothing between them. With T as the length, sequence k is the
// tokens k * T to k * T + T inclusive, so its last label is the next sequence's first input. The
// remainder is dropped. See token_batch.h.
class PackedSequences final : public Dataset {
 public:
  struct Options {
    int64_t length;
    int64_t vocabulary;
    int64_t max_sequences = INT64_MAX;
    std::string index_digest = {};  // Of the corpus.
    std::string token_digest = {};  // May be empty.
  };

  // Reads only the documents' lengths, and keeps eight bytes for every 64 documents.
  PackedSequences(std::shared_ptr<const Documents> corpus, const Selection& selection,
                  Options options);

  int64_t tokens() const { return tokens_; }

  int64_t size() const override;
  std::string Fingerprint() const override;
  std::string ContentDigest() const override { return options_.token_digest; }
  bool HasFixedShapes() const override { return true; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  int64_t DocumentAt(int64_t position) const;
  absl::Status Read(int64_t first, std::span<int64_t> tokens) const;

  const std::shared_ptr<const Documents> corpus_;
  const Selection selection_;
  const Options options_;
  std::unique_ptr<const Sampler> order_;
  // The number of tokens before every 64th document in that order, and last their total.
  std::vector<int64_t> marks_;
  int64_t tokens_ = 0;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_SEQUENCES_H_
