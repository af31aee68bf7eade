// Tokenised documents in pairs of Megatron's .bin and .idx files, read in place.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_CORPUS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_CORPUS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "workloads/llama/data/documents.h"
#include "workloads/llama/data/token_index.h"

namespace trainmark::llama {

// The documents of several pairs, numbered through.
class Corpus final : public Documents {
 public:
  // Each of `pairs` is a path without its ending. Only the indices are read.
  static absl::StatusOr<Corpus> Open(std::span<const Path> pairs);

  int64_t documents() const override { return documents_; }
  int64_t bytes() const;  // Of the tokens.
  int64_t LengthOf(int64_t document) const override;
  absl::Status Read(int64_t document, int64_t first, int64_t vocabulary,
                    std::span<int64_t> tokens) const override;

  // Reads every token like Read, and returns the largest.
  absl::StatusOr<int64_t> Scan(int64_t vocabulary) const;

  struct Place {
    Path file;
    int64_t document;  // Within the file.
  };
  Place PlaceOf(int64_t document) const;

  // Return a digest for each pair: of its index, and of its tokens.
  std::vector<std::string> IndexDigests() const;
  std::vector<std::string> TokenDigests() const;

 private:
  struct Pair {
    Path bin_path;
    MappedFile bin;
    MappedFile idx;
    TokenIndex index;
    int64_t first_document;
  };

  const Pair& PairOf(int64_t document) const;

  std::vector<Pair> pairs_;
  int64_t documents_ = 0;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_CORPUS_H_
