#include "workloads/llama/data/sequences.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/random.h"
#include "common/base/status_macros.h"
#include "workloads/llama/data/token_batch.h"

namespace trainmark::llama {
namespace {

constexpr int64_t kDocumentsPerMark = 64;

}  // namespace

PackedSequences::PackedSequences(std::shared_ptr<const Documents> corpus,
                                 const Selection& selection, Options options)
    : corpus_(std::move(corpus)),
      selection_(selection),
      options_(std::move(options)),
      marks_(1 + DivideRoundingUp(selection.documents, kDocumentsPerMark)) {
  if (selection.seed) {
    order_ = std::make_unique<RandomSampler>(selection.documents,
                                             RandomKey(*selection.seed, "documents").value());
  }
  ParallelForChunks(selection.documents, 64 * kDocumentsPerMark, [&](int64_t begin, int64_t end) {
    for (int64_t position = begin; position < end; ++position) {
      marks_[1 + position / kDocumentsPerMark] += corpus_->LengthOf(DocumentAt(position));
    }
  });
  std::partial_sum(marks_.begin(), marks_.end(), marks_.begin());
  tokens_ = std::min(marks_.back(), selection.end_token) - selection.first_token;
}

int64_t PackedSequences::size() const {
  return std::clamp<int64_t>((tokens_ - 1) / options_.length, 0, options_.max_sequences);
}

std::string PackedSequences::Fingerprint() const {
  return absl::StrCat("packed ", options_.index_digest, " ", selection_.first_document, " ",
                      selection_.first_token, " ", size(), "x", options_.length);
}

int64_t PackedSequences::DocumentAt(int64_t position) const {
  return selection_.first_document + (order_ ? order_->SampleAt(/*epoch=*/0, position) : position);
}

absl::Status PackedSequences::Read(int64_t first, std::span<int64_t> tokens) const {
  const auto mark = std::prev(std::ranges::upper_bound(marks_, first));
  int64_t to_skip = first - *mark;
  for (int64_t position = (mark - marks_.begin()) * kDocumentsPerMark; !tokens.empty();
       ++position) {
    const int64_t document = DocumentAt(position);
    const int64_t length = corpus_->LengthOf(document);
    const int64_t count = std::min(length - to_skip, std::ssize(tokens));
    if (count > 0) {
      TM_RETURN_IF_ERROR(
          corpus_->Read(document, to_skip, options_.vocabulary, tokens.first(count)));
      tokens = tokens.subspan(count);
    }
    to_skip = std::max<int64_t>(to_skip - length, 0);
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> PackedSequences::Load(const BatchIds& ids) const {
  const int64_t row = options_.length + 1;
  const torch::Tensor tokens = torch::empty({std::ssize(ids.samples), row}, torch::kLong);
  for (auto* next = tokens.data_ptr<int64_t>(); const int64_t sample : ids.samples) {
    TM_RETURN_IF_ERROR(
        Read(selection_.first_token + sample * options_.length, std::span(next, row)));
    next += row;
  }
  return TokenBatch(ids, tokens);
}

}  // namespace trainmark::llama
