#include "workloads/llama/data/corpus.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_format.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::llama {

absl::StatusOr<Corpus> Corpus::Open(std::span<const Path> pairs) {
  Corpus corpus;
  for (const Path& stem : pairs) {
    const std::string bin_path = stem.string() + ".bin";
    const std::string idx_path = stem.string() + ".idx";
    TM_ASSIGN_OR_RETURN(const MappedFile bin, MappedFile::Open(bin_path));
    TM_ASSIGN_OR_RETURN(const MappedFile idx, MappedFile::Open(idx_path));
    const absl::StatusOr<TokenIndex> index =
        TokenIndex::Parse(idx.contents(), bin.contents().size());
    TM_RETURN_IF_ERROR(At(idx_path, index.status()));
    corpus.pairs_.push_back({bin_path, bin, idx, *index, corpus.documents_});
    corpus.documents_ += index->documents();
  }
  return corpus;
}

int64_t Corpus::bytes() const {
  int64_t total = 0;
  for (const Pair& pair : pairs_) total += pair.bin.contents().size();
  return total;
}

const Corpus::Pair& Corpus::PairOf(int64_t document) const {
  return *std::prev(std::ranges::upper_bound(pairs_, document, {}, &Pair::first_document));
}

Corpus::Place Corpus::PlaceOf(int64_t document) const {
  const Pair& pair = PairOf(document);
  return {pair.bin_path, document - pair.first_document};
}

int64_t Corpus::LengthOf(int64_t document) const {
  const Pair& pair = PairOf(document);
  const int64_t own = document - pair.first_document;
  return pair.index.StartOf(own + 1) - pair.index.StartOf(own);
}

absl::Status Corpus::Read(int64_t document, int64_t first, int64_t vocabulary,
                          std::span<int64_t> tokens) const {
  const Pair& pair = PairOf(document);
  const int64_t own = document - pair.first_document;
  pair.index.Read(pair.bin.contents(), pair.index.StartOf(own) + first, tokens);
  const auto outside =
      std::ranges::find_if(tokens, [&](int64_t token) { return token < 0 || token >= vocabulary; });
  if (outside == tokens.end()) return absl::OkStatus();
  return BadInput(
      "%s: token %d of document %d is %d, which is %s the tokenizer that wrote the file",
      pair.bin_path.string(), first + (outside - tokens.begin()), own, *outside,
      *outside < 0
          ? "negative; check"
          : absl::StrFormat("outside a vocabulary of %d; check model.vocabulary, and", vocabulary));
}

absl::StatusOr<int64_t> Corpus::Scan(int64_t vocabulary) const {
  std::vector<int64_t> buffer(1 << 16);
  int64_t largest = 0;
  for (int64_t document = 0; document < documents_; ++document) {
    const int64_t length = LengthOf(document);
    for (int64_t first = 0; first < length; first += buffer.size()) {
      const std::span tokens(buffer.data(), std::min(length - first, std::ssize(buffer)));
      TM_RETURN_IF_ERROR(Read(document, first, vocabulary, tokens));
      largest = std::max(largest, std::ranges::max(tokens));
    }
  }
  return largest;
}

std::vector<std::string> Corpus::IndexDigests() const {
  std::vector<std::string> digests(pairs_.size());
  std::ranges::transform(pairs_, digests.begin(), [](const Pair& pair) {
    return Sha256().Add(pair.idx.contents()).Finish();
  });
  return digests;
}

std::vector<std::string> Corpus::TokenDigests() const {
  std::vector<std::string> digests(pairs_.size());
  std::ranges::transform(pairs_, digests.begin(), [](const Pair& pair) {
    return Sha256().Add(pair.bin.contents()).Finish();
  });
  return digests;
}

}  // namespace trainmark::llama
