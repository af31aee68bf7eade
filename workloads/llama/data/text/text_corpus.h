// The tokens of files of text, read from the cache.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_CORPUS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_CORPUS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/data/checked_file.h"
#include "common/data/data_cache.h"
#include "workloads/llama/data/documents.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/data/text/token_cache.h"

namespace trainmark::llama {

// Its documents are either all texts or all examples.
class TextCorpus final : public Documents {
 public:
  // Tokenises the files unless the cache has them. `codec` may be an error if they have only
  // input_ids.
  static absl::StatusOr<std::shared_ptr<const TextCorpus>> Open(std::span<const Path> files,
                                                                const absl::StatusOr<Codec>& codec,
                                                                const DataCache& cache);

  TextCorpus(TokenCacheState state, CheckedFile tokens, MappedFile entries, std::string digest,
             bool was_cached);

  int64_t documents() const override { return state_.documents; }
  int64_t LengthOf(int64_t document) const override {
    return EntryOf(document).end - StartOf(document);
  }
  absl::Status Read(int64_t document, int64_t first, int64_t vocabulary,
                    std::span<int64_t> tokens) const override;

  // Like Read, but the tokens keep their kNoLoss and are not checked against a vocabulary.
  absl::StatusOr<std::span<const Token>> TokensOf(int64_t document, int64_t first,
                                                  int64_t count) const;

  // Returns bad input that names the place of the largest token, unless it is below `vocabulary`.
  absl::Status CheckFits(int64_t vocabulary) const;

  const DocumentEntry& EntryOf(int64_t document) const {
    return reinterpret_cast<const DocumentEntry*>(entries_.contents().data())[document];
  }
  bool has_examples() const { return !state_.first_example.empty(); }
  // Of the tokens and the documents' bounds, so it does not depend on how the text was saved.
  const std::string& digest() const { return digest_; }
  bool was_cached() const { return was_cached_; }

 private:
  int64_t StartOf(int64_t document) const { return document == 0 ? 0 : EntryOf(document - 1).end; }

  const TokenCacheState state_;
  const CheckedFile tokens_;
  const MappedFile entries_;
  const std::string digest_;
  const bool was_cached_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_CORPUS_H_
