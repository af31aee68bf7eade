#include "workloads/llama/data/generated.h"

#include "absl/strings/str_cat.h"
#include "workloads/llama/data/token_batch.h"

namespace trainmark::llama {

std::string GeneratedSequences::Fingerprint() const {
  return absl::StrCat("generated ", size_, "x", length_, " of ", rule_.size());
}

absl::StatusOr<Batch> GeneratedSequences::Load(const BatchIds& ids) const {
  const torch::Tensor tokens = torch::empty({std::ssize(ids.samples), length_ + 1}, torch::kLong);
  for (auto* next = tokens.data_ptr<int64_t>(); const int64_t sample : ids.samples) {
    RandomStream random(key_, /*round=*/0, sample);
    for (int64_t i = 0; i <= length_; ++i, ++next) {
      *next = i >= 2 && random.Chance(0.9) ? rule_.SampleAt(/*epoch=*/0, next[-2])
                                           : random.Below(rule_.size());
    }
  }
  return TokenBatch(ids, tokens);
}

}  // namespace trainmark::llama
