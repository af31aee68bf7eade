// The batches of a language model. B: samples. T: their length, with padding.
//
//   "tokens"  [B, T] int64.
//   "labels"  [B, T] int64: the token that follows each, or kNoLabel where there is no loss.
//   "counts"  [B] int64: the number of labels in each row.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_BATCH_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_BATCH_H_

#include <cstdint>

#include "common/data/batch.h"
#include "common/samplers/distributed_sampler.h"

namespace trainmark::llama {

inline constexpr int64_t kNoLabel = -100;

inline Batch TokenBatch(const BatchIds& ids, const torch::Tensor& tokens,
                        const torch::Tensor& labels) {
  return {torch::tensor(ids.samples, torch::kLong),
          {{"tokens", tokens.contiguous()},
           {"labels", labels.contiguous()},
           {"counts", labels.ge(0).sum(1)}}};
}

// `rows` is [B, T + 1], and every token but the first of a row is a label.
inline Batch TokenBatch(const BatchIds& ids, const torch::Tensor& rows) {
  return TokenBatch(ids, rows.slice(1, 0, -1), rows.slice(1, 1));
}

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_BATCH_H_
