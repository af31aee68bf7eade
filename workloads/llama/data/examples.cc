#include "workloads/llama/data/examples.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "workloads/llama/data/token_batch.h"

namespace trainmark::llama {

ExampleRows::ExampleRows(std::shared_ptr<const TextCorpus> corpus, const Selection& selection,
                         int64_t length, int64_t max_samples)
    : corpus_(std::move(corpus)), length_(length) {
  for (int64_t i = 0; i < selection.documents && size() < max_samples; ++i) {
    const int64_t document = selection.first_document + i;
    const int64_t whole = corpus_->LengthOf(document);
    const int64_t kept = std::min(whole, length);
    const int64_t first_label = corpus_->EntryOf(document).first_label;
    if (first_label >= kept) {
      ++(first_label >= whole ? counts_.without_labels : counts_.dropped_for_length);
      continue;
    }
    documents_.push_back(document);
    counts_.cut += kept < whole;
    counts_.tokens += kept;
    counts_.labels += kept - first_label;
  }
}

std::string ExampleRows::Fingerprint() const {
  return absl::StrCat("examples ", corpus_->digest(), " ", documents_.front(), " ", size(), "x",
                      length_);
}

int64_t ExampleRows::LengthOfSample(int64_t sample) const {
  return std::min(corpus_->LengthOf(documents_[sample]), length_);
}

absl::StatusOr<Batch> ExampleRows::Load(const BatchIds& ids) const {
  int64_t longest = 1;
  for (const int64_t sample : ids.samples) longest = std::max(longest, LengthOfSample(sample));
  // Fewer distinct shapes mean fewer plans for the libraries to make.
  const int64_t width = std::min(RoundUp(longest, 8), length_);
  const torch::Tensor tokens = torch::zeros({std::ssize(ids.samples), width}, torch::kLong);
  const torch::Tensor labels = torch::full_like(tokens, kNoLabel);
  for (int64_t start = 0; const int64_t sample : ids.samples) {
    TM_ASSIGN_OR_RETURN(const std::span<const Token> stored,
                        corpus_->TokensOf(documents_[sample], /*first=*/0, LengthOfSample(sample)));
    auto* row_tokens = tokens.data_ptr<int64_t>() + start;
    auto* row_labels = labels.data_ptr<int64_t>() + start;
    for (size_t i = 0; i < stored.size(); ++i) {
      row_tokens[i] = stored[i] & ~kNoLoss;
      if (i > 0 && stored[i] < kNoLoss) row_labels[i - 1] = stored[i];
    }
    start += width;
  }
  return TokenBatch(ids, tokens, labels);
}

}  // namespace trainmark::llama
